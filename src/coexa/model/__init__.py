"""The types that every layer shares."""

from coexa.model.clustering import Clustering, Status
from coexa.model.errors import CoexaError, some
from coexa.model.expression import Expression
from coexa.model.genesets import GeneSets
from coexa.model.idmap import IdMap
from coexa.model.method import Method, Needs, Shape
from coexa.model.parameters import Choice, Flag, Integer, ModuleCount, Parameter, Real
from coexa.model.provenance import Note, Source
from coexa.model.recipe import Recipe
from coexa.model.results import Dataset, Results, Run
from coexa.model.similarity import Similarity
from coexa.model.traits import Traits
from coexa.model.tree import Tree

__all__ = [
    "Choice",
    "Clustering",
    "CoexaError",
    "Dataset",
    "Expression",
    "Flag",
    "GeneSets",
    "IdMap",
    "Integer",
    "Method",
    "ModuleCount",
    "Needs",
    "Note",
    "Parameter",
    "Real",
    "Recipe",
    "Results",
    "Run",
    "Shape",
    "Similarity",
    "Source",
    "Status",
    "Traits",
    "Tree",
    "some",
]
