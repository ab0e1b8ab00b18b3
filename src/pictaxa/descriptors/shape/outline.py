"""Closed curves, as float[n, 2] of x and y. With y pointing down, they run anticlockwise on the screen."""

import cv2
import numpy as np


def trace(mask: np.ndarray) -> np.ndarray:
    """The outer boundary pixels of the largest part of a uint8 mask that is not empty."""
    outlines, _ = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    return max(outlines, key=cv2.contourArea)[:, 0].astype(np.float64)


def steps(curve: np.ndarray) -> np.ndarray:
    """The distance from each point to the next."""
    return np.hypot(*(np.roll(curve, -1, axis=0) - curve).T)


def resampled(curve: np.ndarray, points: int) -> np.ndarray:
    """Evenly spaced points along the curve, from its first."""
    along = np.concatenate([[0], np.cumsum(steps(curve))])
    wanted = np.linspace(0, along[-1], points, endpoint=False)
    return np.column_stack([np.interp(wanted, along, np.append(axis, axis[0])) for axis in curve.T])


def smoothed(curve: np.ndarray, sigma: float | np.ndarray) -> np.ndarray:
    """The curve under a Gaussian of `sigma` points: [n, 2], or [k, n, 2] for k of them."""
    gain = np.exp(-2 * (np.pi * np.multiply.outer(sigma, np.fft.rfftfreq(len(curve)))) ** 2)
    return np.fft.irfft(np.fft.rfft(curve, axis=0) * gain[..., None], len(curve), axis=-2)


def normals(curves: np.ndarray) -> np.ndarray:
    """Unit vectors that point outwards, for [..., n, 2]."""
    dx, dy = np.moveaxis(np.roll(curves, -1, axis=-2) - np.roll(curves, 1, axis=-2), -1, 0)
    return np.stack([-dy, dx], axis=-1) / np.maximum(np.hypot(dx, dy), 1e-9)[..., None]


def turning(curves: np.ndarray) -> np.ndarray:
    """[..., n]: the angle in radians by which a curve turns at each point, positive where it is convex."""
    ahead = np.roll(curves, -1, axis=-2) - curves
    heading = ahead[..., 0] + 1j * ahead[..., 1]
    return np.angle(np.roll(heading, 1, axis=-1) * heading.conj())


def runs(flags: np.ndarray) -> list[np.ndarray]:
    """The indices of each unbroken stretch of true flags round a closed curve."""
    order = np.roll(np.arange(len(flags)), -int(flags.argmin()))
    ends = np.flatnonzero(np.diff(flags[order], prepend=False, append=False))
    return [order[start:end] for start, end in ends.reshape(-1, 2)]
