"""What the label of a column or a block says that it holds: a sample, or something measured beside one."""

import re

SAMPLE = "sample"
AXIS = "axis"
DARK = "dark"
REFERENCE = "reference"
RAW_COUNTS = "raw counts"
BASELINE = "baseline"
DEVIATION = "deviation"

_AXIS_NAME = re.compile(
    r"(?i)\W*(wave[\W_]?((length|number|len|num)s?)?|wellen\w+|longueur.*|x_axis.*|wvl|wl|wn|lambda|λ|bands?|"
    r"variable|nm|nanomet\w+|[uµμ]m|microns?|cm\W{0,2}1|cm⁻¹|波长|波数)([\W_].*)?"
)
# A label has a role only if it says nothing else: "Dark spectrum" is no sample, but "dark loam" is one.
_FILLERS = re.compile(
    r"\b(spectrum|spectra|scan|signal|current|data|measurement|panel|correction|single|beam|channel|"
    r"intensity|reflectance|absorbance|transmittance|of|the)\b|%\s?[rt]?\b"
)
_COUNTS = r"counts?|dn|adc"
_LABELS = {
    DARK: rf"(dark|dunkel)( ({_COUNTS}))?",
    REFERENCE: rf"(white|(white )?ref(erence|erenz)?|background|bkg|spectralon)( ({_COUNTS}))?",
    BASELINE: r"(zero )?base ?line|blank",
    DEVIATION: r"sd|s d|std?( ?dev)?|(standard )?(deviation|error)s?|sigma|uncertainty|variance",
    RAW_COUNTS: rf"((raw|sample|target) )*({_COUNTS}|raw|scope)",
}


def role_of(label: str) -> str:
    """One of "sample", "axis", "dark", "reference", "raw counts", "baseline" and "deviation"."""
    if _AXIS_NAME.fullmatch(label):
        return AXIS
    text = _FILLERS.sub(" ", label.lower().replace("_", " "))
    words = " ".join(re.findall(r"[^\W\d]+", text))
    for role, pattern in _LABELS.items():
        # "SD12" and "Ref 3" are likely samples, whereas "Baseline 100%T" is not.
        may_be_an_id = role in (REFERENCE, DEVIATION) and re.search(r"\d", text)
        if re.fullmatch(pattern, words) and not may_be_an_id:
            return role
    return SAMPLE


def names_an_axis(label: str) -> bool:
    """Also of a label that says more, such as "unit 1 - Wavelength (nm)"."""
    return role_of(label) == AXIS or re.search(r"(?i)wave[\W_]?(length|number)", label) is not None
