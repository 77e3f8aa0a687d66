"""Laputa's files, and `lagado convert`."""

import math

import numpy as np
import pytest
import typer
from typer.testing import CliRunner

import lagado
from files.laputa_samples import SOCIETY, batch, distribution
from files.reading import SHARED, needs_shared, read, values
from lagado import InputError
from lagado.cli.convert import convert
from lagado.scenario import load_scenario


def keys_of(text):
    return read(text, "x.batch").to_keys()


def test_a_society():
    scenario = read(SOCIETY, "x.soc")
    assert values(scenario, "agent", "starting_belief") == {"Ada": 0.25, "1": 0.5}
    assert values(scenario, "agent", "inquiry_trust")["Ada"] == "freeform(0, 1, 2)"
    assert values(scenario, "link", "threshold") == {"Ada>1": 0.500001, "1>Ada": 0.499999}
    assert "thresholds became 0.500001 or 0.499999" in scenario.notes[1]
    assert "tosses a coin" in scenario.notes[2]


def test_a_trust_that_is_not_updated_stays_at_its_mean():
    one = read(SOCIETY.replace('UPDATE_INQUIRY_TRUST="true"', 'UPDATE_INQUIRY_TRUST="false"', 1), "x.soc")
    assert values(one, "agent", "inquiry_trust")["Ada"] == pytest.approx(2 / 3)
    assert one.trust_update == "expectation"
    assert read(SOCIETY.replace('TRUST="true"', 'TRUST="false"'), "x.soc").trust_update == "fixed"


def test_a_batch():
    keys = keys_of(
        batch(
            POPULATION_DISTRIBUTION=distribution(MIN=2, MAX=20, DISCRETE_PARTS=19),
            LINK_DENSITY_DISTRIBUTION=distribution(MAX=0.5, INTERVAL_LOWER=0.2),
            START_BELIEF=distribution(
                WEIGHT_POINT=0.25, WEIGHT_INTERVAL=0, WEIGHT_BETA=0.75, MIN=0.2, MAX=0.6
            ),
            ONE=distribution(WEIGHT_INTERVAL=0, WEIGHT_BETA=1),
        )
    )
    assert (keys["agents"], keys["steps"], keys["trials"]) == ("round(uniform(2, 20))", 10, 100)
    assert keys["network"] == "laputa(uniform(0.1, 0.5))"
    assert keys["starting_belief"] == "0.25*0.4 + 0.75*between(0.2, 0.6, beta(2, 1))"
    assert keys["inquiry_trust"] == (
        "between(1*uniform(0, 1) + 0*beta(2, 1), 0*uniform(0, 1) + 1*beta(2, 1), uniform(0, 1))"
    )


@pytest.mark.parametrize(
    ("settings", "below"),
    [
        ({}, 0.5),
        ({"INTERVAL_LOWER": 0.4, "INTERVAL_UPPER": 0.8}, 0.25),
        ({"MIN": 0.4, "MAX": 0.9}, 0.2),
        ({"WEIGHT_INTERVAL": 0, "WEIGHT_BETA": 1}, 0.25),  # the density is 2x
        ({"WEIGHT_INTERVAL": 0, "WEIGHT_FREEFORM": 1}, 0.25),  # the same
        ({"WEIGHT_INTERVAL": 0, "WEIGHT_NORMAL": 1, "NORMAL_MIDPT": 0.55, "NORMAL_STDDEV": 0.05}, 0.1586553),
        ({"WEIGHT_POINT": 3, "POINT_VALUE": 0.9}, 0.125),
    ],
)
def test_a_threshold_keeps_its_chance_of_each_side(settings, below):
    shapes = read(batch(LINK_THRESHOLD=distribution(**settings)), "x.batch").threshold.shapes
    assert {shape.parameters[0]: shape.weight for shape in shapes} == pytest.approx(
        {0.499999: below, 0.500001: 1 - below}, abs=1e-7
    )


def test_the_slip_is_mentioned_only_where_a_freeform_is_drawn_from():
    freeform = distribution(WEIGHT_INTERVAL=0, WEIGHT_FREEFORM=1)
    assert "indexing slip. Here starting_belief" in read(batch(START_BELIEF=freeform), "x.batch").notes[-1]
    assert "slip" not in str(read(batch(ZERO=freeform, ONE=freeform), "x.batch").notes)


@pytest.mark.parametrize(
    ("name", "usual", "other"),
    [
        ("STAGES", "1", "2"),
        ("INITIAL_POPULATION_PART", "1", "0.5"),
        ("LINK_WEIGHT_CLUSTERING", "0", "2"),
        ("LINK_DISTRIBUTION_METHOD", "per inquirer", "total"),
        ("NEW_EVIDENCE_REQUIREMENT", "none", "inquiry"),
        ("UPDATE_TRUST", "true", "false"),
        ("EXPONENT", "1", "2"),
        ("DISCRETE_PARTS", "0", "4"),
    ],
)
def test_a_setting_with_no_counterpart_is_refused_by_name(name, usual, other):
    with pytest.raises(InputError, match=name):
        keys_of(batch().replace(f' {name}="{usual}"', f' {name}="{other}"'))


def test_settings_that_laputa_ignores_make_no_difference():
    text = batch()
    for tag, settings in {
        "SOCIETY_SETUP_0": 'VARY_POPULATION="true" VARY_LINKS="false"',
        "INQUIRER_PARAMETERS": 'START_BELIEF_POLICY="constant" INQ_CHANCE_POLICY="constant" '
        'INQ_ACCURACY_POLICY="constant" INQ_TRUST_POLICY="constant"',
        "LINK_PARAMETERS": 'LISTEN_CHANCE_POLICY="constant" THRESHOLD_POLICY="constant" '
        'TRUST_POLICY="constant"',
        "SIMULATION": 'APPLICATION_METHOD="0" MAJORITY_AMOUNT="0.75"',
    }.items():
        text = text.replace(f"<{tag}", f"<{tag} {settings}")
    assert keys_of(text) == keys_of(batch())
    for usual, other in (('VARY_POPULATION="true"', "false"), ('APPLICATION_METHOD="0"', "2")):
        name = usual.partition("=")[0]
        with pytest.raises(InputError, match=name):
            keys_of(text.replace(usual, f'{name}="{other}"'))


def test_a_population_is_a_rounded_draw_so_its_ends_get_half_weight():
    text = batch(POPULATION_DISTRIBUTION=distribution(MIN=2, MAX=4, DISCRETE_PARTS=3))
    scenario = read(text, "x.batch")
    sizes = [len(lagado.Society(scenario, rng=1, trial=trial).agents) for trial in range(600)]
    assert np.bincount(sizes) / 600 == pytest.approx([0, 0, 0.25, 0.5, 0.25], abs=0.06)
    with pytest.raises(InputError, match="DISCRETE_PARTS skips sizes"):
        keys_of(text.replace('DISCRETE_PARTS="3"', 'DISCRETE_PARTS="2"'))


def test_an_inquirer_who_is_not_said_to_update_her_trust_does_not():
    scenario = read(SOCIETY.replace('UPDATE_INQUIRY_TRUST="true"', "", 1), "x.soc")
    assert values(scenario, "agent", "inquiry_trust") == {
        "Ada": pytest.approx(2 / 3),
        "1": "freeform(0, 1, 2)",
    }


def test_a_multi_batch_is_pointed_to_sweeps():
    with pytest.raises(InputError, match=r"\[sweep\]"):
        read("<?xml version='1.0'?><ANY/>", "x.mbatch")


def test_an_unknown_setting_is_refused_by_name():
    with pytest.raises(InputError, match="MOOD"):
        read(SOCIETY.replace("<LINK ", '<LINK MOOD="1" '), "x.soc")


def test_convert_writes_the_same_scenario_and_overwrites_nothing(tmp_path):
    source, out = tmp_path / "x.soc", tmp_path / "x.toml"
    source.write_text(SOCIETY)
    (app := typer.Typer()).command()(convert)
    assert "thresholds became" in CliRunner().invoke(app, [str(source), "-o", str(out)]).output
    assert load_scenario(out).to_keys() == load_scenario(source).to_keys()
    assert out.read_text().startswith("# Read x.soc")
    out.write_text("steps = 3")
    with pytest.raises(InputError, match="--force"):
        convert(source, out)
    with pytest.raises(InputError, match="the file to convert"):
        convert(source, source, force=True)
    assert out.read_text() == "steps = 3"


@needs_shared
def test_the_saved_society_follows_laputas_trace():
    society = lagado.Society.from_file(SHARED / "laputa-files/six-inquirers.soc", rng=1)
    for credences in np.loadtxt(SHARED / "laputa-files/six-inquirers.trace"):
        society.step()
        assert society.credences == pytest.approx(credences, abs=0.005)


@needs_shared
def test_the_saved_batch_gives_laputas_result():
    summary = lagado.run(SHARED / "laputa-files/twenty.batch", seed=1).summary.iloc[0]
    # Laputa 1.7's own means and standard errors for this file.
    for measure, mean, error in (("polarization", 0.3259, 0.0012), ("mean_credence", 0.7307, 0.0020)):
        assert abs(summary[measure] - mean) < 4 * math.hypot(error, summary[f"{measure}_se"]) + 0.005
