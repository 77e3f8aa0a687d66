"""Small files in the layout that Laputa 1.7 saves."""

_TRUST = '<TRUST_FUNCTION RESOLUTION="2">0 1 2</TRUST_FUNCTION>'
_INQUIRY = 'INQ_CHANCE="1" INQ_ACCURACY="0.75" UPDATE_INQUIRY_TRUST="true"'
_SPEECH = 'LISTEN_CHANCE="1" NEW_EVIDENCE_REQUIREMENT="none" UPDATE_TRUST="true"'
SOCIETY = f"""<?xml version="1.0" encoding="UTF-8" standalone="true" ?>
<SOCIETY_FILE VERSION="170"><SOCIETY>
<INQUIRER ID="0" NAME="Ada" BELIEF="0.25" {_INQUIRY}>{_TRUST}</INQUIRER>
<INQUIRER ID="1" NAME="" BELIEF="0.5" {_INQUIRY}>{_TRUST}</INQUIRER>
<LINK SOURCE="0" TARGET="1" THRESHOLD="0.9" {_SPEECH}>{_TRUST}</LINK>
<LINK SOURCE="1" TARGET="0" THRESHOLD="0.3" {_SPEECH}>{_TRUST}</LINK>
</SOCIETY></SOCIETY_FILE>"""


def distribution(**changes):
    """Uniform from 0 to 1, unless changed."""
    return {
        **{"MIN": 0, "MAX": 1, "DISCRETE_PARTS": 0, "WEIGHT_POINT": 0, "WEIGHT_INTERVAL": 1},
        **{"WEIGHT_NORMAL": 0, "WEIGHT_BETA": 0, "WEIGHT_FREEFORM": 0, "POINT_VALUE": 0.5},
        **{"INTERVAL_LOWER": 0, "INTERVAL_UPPER": 1, "NORMAL_MIDPT": 0.5, "NORMAL_STDDEV": 0.1},
        **{"BETA_ALPHA": 2, "BETA_BETA": 1, **changes},
    }


def batch(**distributions):
    distributions.setdefault("POPULATION_DISTRIBUTION", distribution(MIN=5, MAX=5))

    def elements(*tags):
        settings = {tag: distributions.get(tag, distribution()).items() for tag in tags}
        spelt = {tag: " ".join(f'{name}="{value}"' for name, value in settings[tag]) for tag in tags}
        return "\n".join(f"<{tag} {spelt[tag]}>0 1 2</{tag}>" for tag in tags)

    trust = elements("MIXTURE", "ZERO", "ONE")
    return f"""<?xml version="1.0" ?>
<BATCH_SIMULATION_FILE VERSION="170"><BATCH_SIMULATION TRIALS="100" STAGES="1" STEPS_0="10" STEPS_1="15">
<SOCIETY_SETUP_0 INITIAL_POPULATION_PART="1" LINK_DISTRIBUTION_METHOD="per inquirer"
 LINK_WEIGHT_CLUSTERING="0" NEW_EVIDENCE_REQUIREMENT="none" UPDATE_TRUST="true" UPDATE_INQUIRY_TRUST="true">
{elements("POPULATION_DISTRIBUTION", "LINK_DENSITY_DISTRIBUTION")}
<INQUIRER_PARAMETERS>{elements("START_BELIEF", "INQ_CHANCE", "INQ_ACCURACY")}
<INQ_TRUST>{trust}</INQ_TRUST></INQUIRER_PARAMETERS>
<LINK_PARAMETERS>{elements("LISTEN_CHANCE", "LINK_THRESHOLD")}
<LINK_TRUST>{trust}</LINK_TRUST></LINK_PARAMETERS>
</SOCIETY_SETUP_0><SIMULATION EXPONENT="1" /></BATCH_SIMULATION></BATCH_SIMULATION_FILE>"""
