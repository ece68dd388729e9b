"""The namespaces that dmkit reads and writes."""

DM = "https://w3id.org/dmkit#"
MLS = "http://www.w3.org/ns/mls#"
OWL = "http://www.w3.org/2002/07/owl#"
PROV = "http://www.w3.org/ns/prov#"
RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
RDFS = "http://www.w3.org/2000/01/rdf-schema#"
SKOS = "http://www.w3.org/2004/02/skos/core#"
XSD = "http://www.w3.org/2001/XMLSchema#"

PREFIXES = {
    "dm": DM,
    "dcat": "http://www.w3.org/ns/dcat#",
    "dct": "http://purl.org/dc/terms/",
    "mls": MLS,
    "owl": OWL,
    "prov": PROV,
    "rdf": RDF,
    "rdfs": RDFS,
    "skos": SKOS,
    "spdx": "http://spdx.org/rdf/terms#",
    "xsd": XSD,
}

RESOURCES = "https://w3id.org/dmkit/"
"""The start of the IRIs of runs, patterns and software."""


def expand(name: str) -> str:
    """The IRI of a prefixed name. An IRI stays as it is."""
    prefix, _, rest = name.partition(":")
    return PREFIXES[prefix] + rest if prefix in PREFIXES else name


def in_turtle(iri: str) -> str:
    name = iri.removeprefix(DM)
    return f"dm:{name}" if name.isalnum() else f"<{iri}>"


def local_name(iri: str) -> str:
    return iri.replace("#", "/").replace(":", "/").rpartition("/")[2]
