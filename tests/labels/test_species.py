import csv

import pytest

from pictaxa.labels.species import Species, species_among


@pytest.mark.parametrize(
    "name",
    [
        "Quercus ilex",
        "Quercus ilex L.",
        "Quercus petraea (Matt.) Liebl.",
        "Quercus ilex subsp. ballota (Desf.) Samp.",
        "Quercus × hispanica",
        "Quercus x hispanica",
        "Quercus ×turneri",
        "Quercus cf. ilex",
        "Quercus_ilex",
        "Quercus rubra 'Aurea'",
        "Quercus sp. 2",
        "Canis lupus familiaris",
        "Vitex agnus-castus",
    ],
)
def test_a_well_written_name_stands_alone(name):
    assert species_among([name, "Night"]) == {name: Species(name.replace("_", " ").split()[0], named=True)}


@pytest.mark.parametrize("name", ["Quercus sp.", "Quercus sp", "Quercus spp.", "Quercus_sp"])
def test_sp_names_only_the_genus(name):
    assert species_among([name]) == {name: Species("Quercus", named=False)}


ORDINARY = ["Golden Gate", "Red car", "John Smith", "Red panda", "Anna Miller", "Common crane", "Érable rouge"]


@pytest.mark.parametrize(
    "names",
    [
        ORDINARY,
        ["Maria Garcia", "Anna Costa", "Julia Silva", "Marco Rossi"],
        ["Costa Rica", "Santa Monica", "Buenos Aires", "Las Vegas"],
        ["golden_retriever", "german_shepherd", "shiba_inu", "border_collie"],
    ],
)
def test_other_names_of_two_words_are_left_alone(names):
    assert species_among(names) == {}


def test_every_real_species_is_recognised_among_other_names(data):
    with (data / "leaves" / "train.csv").open() as rows:
        names = {row["label"] for row in csv.DictReader(rows)}
    assert species_among([*names, *ORDINARY]).keys() == names


def test_capitalised_folders_need_company(data):
    names = {folder.name for folder in (data / "silhouettes").iterdir() if "_" in folder.name}
    assert species_among(names).keys() == names
    assert species_among(["Acer_Campestre", "Golden_Gate", "John_Smith"]) == {}
