"""How vocabularies join each other, and how labels that a person makes up while answering join them."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from functools import reduce
from itertools import islice

from pictaxa.labels.species import Species, species_among
from pictaxa.labels.vocabulary import Vocabulary, label_key

_COMPANY = 200
"""So many known labels help to tell whether a new one is a scientific name."""


def joined(vocabularies: Sequence[Vocabulary]) -> Vocabulary:
    """One vocabulary of several. Lists of species are parts of one list, even if they have no species in common."""
    whole = reduce(Vocabulary.merged, vocabularies)

    def is_list(vocabulary: Vocabulary) -> bool:
        leaves = set(vocabulary.most_specific(vocabulary))
        return len(leaves) < 2 or [set(group) for group in vocabulary.one_of] == [leaves]

    if len(vocabularies) > 1 and all(map(is_list, vocabularies)) and len(leaves := whole.most_specific(whole)) > 1:
        return replace(whole, one_of=(leaves,))
    return whole


def scientific(names: Collection[str], vocabulary: Vocabulary) -> dict[str, Species]:
    """Those of the names that are scientific ones, in the company of a vocabulary."""
    found = species_among({*names, *islice(vocabulary, _COMPANY)}) if names else {}
    return {name: found[name] for name in names if name in found}


def with_answers(
    known: Vocabulary,
    typed: Vocabulary,
    sayings: Collection[Mapping[str, bool]],
    *,
    tags: bool,
    genus_name: Callable[[str], str],
) -> Vocabulary:
    """The labels of the photos and of a vocabulary file, and then those that only the answers have.

    A new species gets its genus. A new label joins the one-of group if that is most of the vocabulary, or else the
    group of its siblings. Where there is hardly a label yet, and it is not one of some `tags`, the labels form a group
    for as long as no answer gives a photo two.
    """
    before = known.merged(typed) if typed else known
    spelled = {label_key(label): before.find(label) or label for label in sorted(set().union(*sayings))}
    answered = sorted(set(spelled.values()))
    if not (loose := sorted(set(answered).difference(*before.one_of))):
        return before
    species = scientific(loose, before)
    parents = dict(before.parents) | {label: None for label in loose if label not in before}
    for label in loose:
        if label not in before and label in species:
            genus = genus_name(species[label].genus)
            genus = before.find(genus) or spelled.setdefault(label_key(genus), genus)
            if genus != label:
                parents.setdefault(genus, None)
                parents[label] = genus
    whole = replace(before, parents=parents)
    if before.one_of:
        newcomers = [one for one in loose if (one not in before or one in species) and not whole.children(one)]
        return _regrouped(whole, newcomers, known if known.one_of else before)
    one_each = all(
        len(whole.most_specific(spelled[label_key(label)] for label, present in said.items() if present)) < 2
        for said in sayings
    )
    leaves = known.most_specific(known)
    group = whole.most_specific([*leaves, *answered])
    is_list = one_each and len(leaves) < (1 if tags else 2) and len(group) > 1
    return replace(whole, one_of=(group,)) if is_list else whole


def _regrouped(whole: Vocabulary, newcomers: Sequence[str], before: Vocabulary) -> Vocabulary:
    groups = [list(group) for group in whole.one_of]
    main = groups[0] if len(groups) == 1 and 2 * len(groups[0]) > len(before.most_specific(before)) else None
    by_parent = {parent: group for group in groups for label in group if (parent := whole.parents[label])}
    for label in newcomers:
        if group := main or by_parent.get(whole.parents[label] or ""):
            group.append(label)
    return replace(whole, one_of=tuple(map(whole.most_specific, groups)))
