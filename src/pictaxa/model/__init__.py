"""Recipes, fitting one, tagging with it, and the model file."""
