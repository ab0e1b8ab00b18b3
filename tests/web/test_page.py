"""The whole job, in Chromium."""

import csv
import re

from pictaxa import Collection, Model
from tests.painting import paint, paint_folders, paint_loose
from tests.web.driving import colour_of, until

COLOURS = ["red", "green", "blue"]


def answers(root):
    """As another program sees them."""
    with Collection(root) as photos:
        return {row.path: row.label or f"not {row.absent}" for row in photos.answers.table()}


def half_labelled(root, loose=4):
    paint_folders(root, COLOURS, 10)
    return paint_loose(root, COLOURS, loose)


def test_from_nothing_to_a_first_model(tmp_path, served, opened):
    root = paint_loose(tmp_path / "trip", COLOURS, 8)
    tab = opened(served(root))
    odd, *rest = first = tab.shown()
    assert len({colour_of(path) for path in first}) == 1
    tab.press("x", "l")
    tab.enter("Acer rubrum")
    tab.told(f"Saved: {len(rest)} photos labelled Acer rubrum")
    assert answers(root) == dict.fromkeys(rest, "Acer rubrum")
    tab.sees("#labelled", str(len(rest)))

    until(lambda: tab.shown() != first)
    tab.press("l")
    tab.enter("Acer campestre")
    tab.told("labelled Acer campestre")
    tab.sees("#estimate", "accuracy")
    tab.press("2")
    assert odd in tab.shown()
    with Collection(root) as photos:
        assert photos.lesson().given.vocabulary.one_of == (("Acer campestre", "Acer rubrum"),)
        tab.press("1")
        tab("button").get_by_text("Any number").click()
        tab.sees("[aria-pressed=true]", "Any number")
        assert photos.lesson().given.vocabulary.one_of == ()


def test_review_by_keyboard(tmp_path, served, opened):
    root = half_labelled(tmp_path / "trip", loose=12)
    client = served(root, labels="folders")
    client.settled()
    tab = opened(client)
    shown = tab.shown()
    assert tab(".band").all_text_contents() == list(map(colour_of, shown))
    assert tab(".tile").last.bounding_box()["y"] < tab.page.locator("footer").bounding_box()["y"] - 100

    tab.press("x", "Shift+ArrowRight", "l")
    tab.enter("pink")
    tab.told("Saved: 2 photos labelled pink")
    tab.press("l")
    tab.enter("pi")
    tab.told("Saved: 1 photo labelled pink")
    corrected = {shown[0]: f"not {colour_of(shown[0])}"} | dict.fromkeys(shown[1:4], "pink")
    assert answers(root) == corrected

    tab.press("a")
    tab.told(f"Saved: {len(shown) - 4} photos accepted")
    assert answers(root) == corrected | {path: colour_of(path) for path in shown[4:]}
    until(lambda: set(tab.shown()).isdisjoint(shown))
    tab.sees("#labelled", str(30 + len(shown) - 1))

    tab.press("z")
    tab.told("Undone")
    assert (answers(root), tab.shown()) == (corrected, shown)
    tab.page.reload()
    tab.shown()
    tab.press("Control+z")
    tab.told("Undone: 1 photo labelled pink")
    assert shown[3] not in answers(root)


def test_accepting_a_stale_screen_keeps_the_other_tabs_answer(tmp_path, served, opened):
    root = half_labelled(tmp_path / "trip")
    client = served(root, labels="folders")
    client.settled()
    one, other = opened(client), opened(client)
    shown, corrected = one.shown(), other.shown()[0]
    other.press("l")
    other.enter("pink")
    other.told("Saved")
    one.press("a")
    one.told("Saved")
    assert answers(root) == {path: colour_of(path) for path in shown} | {corrected: "pink"}


def test_one_photo(tmp_path, served, opened):
    root = half_labelled(tmp_path / "trip", loose=1)
    paint(root / "red-1.jpg", "red")
    facts = tmp_path / "facts.csv"
    facts.write_text("path,plant,taken,latitude,longitude\nred-0.jpg,7,2021-05-04,43.61,-3.88\nred-1.jpg,7,,,\n")
    client = served(root, labels="folders", facts=facts)
    client.settled()
    tab = opened(client, "search/year = 2021")
    assert tab.shown() == ["red-0.jpg"]
    tab.press("Enter")
    tab.sees(".candidate", re.compile(r"1red.*9\d%"))
    tab.sees(".viewer dl", "2021-05-04Place43.6100° N, 3.8800° W")
    examples = tab.page.locator(".candidate").first.locator("img").all()
    assert [picture.get_attribute("alt").split("/")[0] for picture in examples] == ["red"] * 3

    picture = tab.page.locator(".zoom img")
    width = picture.bounding_box()["width"]
    tab.press("+", "+")
    assert picture.bounding_box()["width"] > 2 * width

    tab.page.get_by_label("Same observation").get_by_alt_text("red-1.jpg").click()
    tab.sees(".viewer aside:has(.candidate) h2", "red-1.jpg")
    tab.press("1")
    tab.sees(".said", "Labelled red")
    assert answers(root) == {"red-1.jpg": "red"}


def test_search(tmp_path, served, opened):
    client = served(half_labelled(tmp_path / "trip"), labels="folders")
    client.settled()
    tab = opened(client, "search")
    tab.sees(".message", "Search by logic")
    tab.page.keyboard.type("gre")
    tab.sees(".suggestions li", "green")
    tab.press("Tab")
    tab.enter("or (")
    tab.sees(".fault", "A label or a condition is missing here")
    tab.press("Backspace")
    tab.enter("red")
    tab.sees(".outcome", "28 photos")

    reds = [path.startswith("red") for path in tab.shown()]
    for red, key in ((True, "g"), (False, "b")):
        tab.press("Home", *["ArrowRight"] * reds.index(red), key)
    tab.press("r")
    tab.sees("#learned", "green^0")
    assert tab.shown()[0].startswith("red")
    tab.press("w")
    tab.sees(".tile.cursor .reason", "red100%")

    tab.press("m")
    tab.sees(".tile.cursor .reason", "like(")
    assert all(path.startswith("red") for path in tab.shown())


def test_scrolling_loads_only_the_thumbnails_near_the_view(tmp_path, served, opened):
    client = served(paint_loose(tmp_path / "trip", ["red"], 400))
    client.settled()
    tab = opened(client, "search/width > 1")
    tab.sees(".outcome", "400 photos")
    loaded = "performance.getEntriesByType('resource').filter((one) => one.name.endsWith('.jpg')).length"
    until(lambda: tab.page.evaluate(loaded) >= 18)
    assert tab(".tile").count() == 120
    tab.press("End")
    until(lambda: tab(".tile").count() == 240)
    assert tab.page.evaluate(loaded) < 240


def test_labels_and_quality(tmp_path, served, opened, pictaxa_cli):
    root = half_labelled(tmp_path / "trip")
    paint_folders(root, {"crimson": "red"}, 2)
    paint(root / "blue" / "misfiled.jpg", "green")
    client = served(root, labels="folders")
    client.settled()
    tab = opened(client, "labels")
    tab.sees("tr[aria-current=true]", "blue11")
    tab.press("ArrowDown", "m")
    tab.enter("red")
    tab.sees("tr[aria-current=true]", "red12")
    tab.press("r")
    tab.enter("scarlet")
    tab.sees("tr[aria-current=true]", "scarlet12")
    tab.press("v")
    tab.enter("warm")
    tab.sees("tr", "warm12")
    assert len(pictaxa_cli("search", root, 'warm and path = "crimson/0.jpg"').rows) == 1

    client.settled()
    tab.press("5", "d")
    assert tab.shown() == ["blue/misfiled.jpg"]
    tab.press("c")
    tab.sees(".message", "No label is in doubt")
    assert {row["path"]: row["labels"] for row in pictaxa_cli("list", root).rows}["blue/misfiled.jpg"] == "green"

    tab.press("5")
    tab("button").get_by_text("Audit 50 photos").click()
    assert len(tab.shown()) == 12
    tab.press("a")
    tab.sees(".message", "You have checked 12 photos")
    tab.press("5")
    tab.sees("article", "You have checked 12 photos")
    assert "scarlet" in tab.download("r").path().read_text()


def test_an_audit_of_tags_records_all_labels_of_a_photo(tmp_path, served, opened):
    root = tmp_path / "album"
    for number in range(6):
        for colour in ("red", "green", "blue"):
            paint(root / f"{colour}{number}.jpg", colour, keywords=[colour])
    client = served(root)
    client.settled()
    tab = opened(client, "quality")
    tab("button").get_by_text("Audit 50 photos").click()
    tab.shown()
    tab("img[alt='red0.jpg']").click()
    for name in ("blue", "warm"):
        tab.press("l")
        tab.enter(name)
        tab.sees(".band", name)
    tab.press("y")
    tab.told("Saved: 1 photo accepted")
    with Collection(root) as photos:
        said = {row.label or f"not {row.absent}" for row in photos.answers.table()}
    assert said == {"blue", "warm", "not green"}


def test_a_given_model_is_extended_and_taken_away(tmp_path, served, opened, quick):
    with Collection(paint_folders(tmp_path / "herbarium", ["red", "green"], 10)) as herbarium:
        known = herbarium.learn(recipe=quick)
    root = paint_loose(tmp_path / "trip", ["red", "blue"], 5)
    tab = opened(served(root, known), 'search/path = "blue-*"')
    assert len(tab.shown()) == 5
    tab.press("Shift+ArrowRight", "Shift+ArrowRight", "Shift+ArrowRight", "l")
    tab.enter("blue")
    tab.told("Saved: 4 photos")

    tab.press("6")
    tags = tab.download("t")
    rows = list(csv.DictReader(tags.path().read_text().splitlines()))
    assert tags.suggested_filename == "trip-tags.csv"
    assert [row["label"] for row in rows] == ["blue"] * 5 + ["red"] * 5
    assert [row["status"] for row in rows].count("given") == 4

    model = Model.load(tab.download("m").path())
    assert all(model.examples.thumbnail(row) for row in range(24))
    with Collection(paint_loose(tmp_path / "elsewhere", COLOURS)) as elsewhere:
        assert all(row.label == colour_of(row.path) for row in elsewhere.tag(model, best=True))


def test_markup_in_names_stays_text(tmp_path, served, opened):
    markup = "<img src=x onerror=alert(1)>"
    root = paint_folders(tmp_path / f"<b>{markup}", {markup: "red", "__proto__": "green"}, 4)
    paint(root / f"{markup}.jpg", "red")
    client = served(root, labels="folders")
    client.settled()
    tab = opened(client)
    tab.sees(".tile", markup)
    tab.sees("#folder", f"<b>{markup}")
    tab.press("Enter")
    tab.sees(".candidate", markup)
    tab.press("Escape", "4")
    tab.sees("tr", f"{markup}4")
    tab.sees("tr", "__proto__4")
    assert tab.page.locator("img[src=x]").count() == 0


def test_an_empty_folder_an_unplugged_drive_and_a_stopped_server(tmp_path, served, opened):
    (root := tmp_path / "drive").mkdir()
    client = served(root)
    tab = opened(client)
    tab.sees(".message", "has no photos")
    paint_loose(root, ["red", "green"], 4)
    tab("button").get_by_text("Look again").click()
    shown = tab.shown()

    tab.expects_failed_requests = True
    client.settled()
    root.rename(away := tmp_path / "away")
    tab.sees(".notice", "Plug its drive in again")
    tab.press("l")
    tab.enter("lost")
    tab.told("cannot be reached")
    assert not root.exists()
    away.rename(root)
    tab.page.locator(".notice").wait_for(state="detached")
    tab.press("Escape", "l")
    tab.enter("kept")
    tab.told("Saved")
    assert answers(root) == dict.fromkeys(shown, "kept")

    client.server.stop()
    tab.sees(".notice", "pictaxa has stopped")


def test_the_user_chooses_between_two_sources(tmp_path, served, opened):
    root = paint_folders(tmp_path / "trip", ["red", "green"], 3)
    (root / "sizes.csv").write_text("path,label\nred/0.jpg,small\ngreen/0.jpg,small\nred/1.jpg,big\ngreen/1.jpg,big\n")
    tab = opened(served(root), "labels")
    tab("button").get_by_text("Use sizes.csv").click()
    tab.sees("tr", "small2")
