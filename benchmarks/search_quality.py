"""Logic over probabilities, against thresholded tags and against one text query, on the MIRFLICKR test photos."""

import numpy as np

from benchmarks.datasets import collection, lesson
from pictaxa.descriptors.neural.encoders import Siglip2
from pictaxa.descriptors.neural.text import embed_texts
from pictaxa.learning.batch import Batch
from pictaxa.metrics.classification import average_precision
from pictaxa.model.fitting import learn_from
from pictaxa.model.predictions import probabilities_of
from pictaxa.model.recipe import Recipe
from pictaxa.query import Query
from pictaxa.search.words import word_probabilities

SENTENCES = {
    "people and night and not portrait": "people at night, but not a portrait",
    "people and not portrait": "people, but not a portrait",
    "female and male": "a woman and a man",
    "portrait and male and not female": "a portrait of a man, without a woman",
    "portrait and female and not male": "a portrait of a woman, without a man",
    "people and (sea or river)": "people by the sea or a river",
    "people and tree": "people and trees",
    "night and not people": "night, without people",
    "clouds and sea": "clouds over the sea",
    "clouds and tree and not night": "clouds and trees, not at night",
    "clouds and not (sea or tree)": "clouds, without sea or trees",
    "tree and not clouds": "trees without clouds",
    "(dog or bird) and not people": "a dog or a bird, without people",
    "flower and not people": "flowers without people",
    "car or (night and tree)": "a car, or trees at night",
    "baby or dog": "a baby or a dog",
}
HEADINGS = ("Logic", "Thresholded tags", "One text query", "Logic over `text()`")


def main() -> None:
    recipe = Recipe.named("default")
    model = learn_from(recipe, lesson("flickr", "train"))
    (photos, given), searched = lesson("flickr", "test"), collection("flickr", "test")
    rows, labels = photos.rows, list(model.labels)

    def named(table: np.ndarray) -> dict[str, np.ndarray]:
        return dict(zip(labels, table.T, strict=True))

    truths = named(given.values(photos.listing.photos[rows], labels) == 1)
    tags = named(probabilities_of(model, photos, rows, labels) > 0.5)
    words = named(word_probabilities(photos, rows, labels))
    features = Batch(photos, rows).features(Siglip2())
    print(f"| Query | Relevant | {' | '.join(HEADINGS)} |\n{'|---' * 6}|")
    table, stops = [], []
    for text, sentence in SENTENCES.items():
        query, logic = Query(text), np.zeros(len(rows))
        truth = query.evaluate(truths).astype(np.int8)
        hits = searched.search(query, model, top=len(rows))
        logic[hits.rows] = hits["score"]
        cosines = features @ embed_texts([text, sentence, f"this is a photo of {sentence}."]).T
        scores = np.column_stack([logic, query.evaluate(tags), cosines, query.evaluate(words)])
        precisions = average_precision(np.broadcast_to(truth[:, None], scores.shape), scores)
        table.append([*precisions[:2], precisions[2:5].max(), precisions[5]])
        matches = searched.search(query, model).rows
        stops.append([truth[matches].sum(), len(matches), truth.sum()])
        print(f"| `{text}` | {truth.sum()} | {' | '.join(f'{value:.3f}' for value in table[-1])} |")
    print(f"| Mean | | {' | '.join(f'{value:.3f}' for value in np.mean(table, axis=0))} |")
    right, shown, relevant = np.sum(stops, axis=0)
    print(f"\nWithout --top: precision {right / shown:.2f}, recall {right / relevant:.2f}")


if __name__ == "__main__":
    main()
