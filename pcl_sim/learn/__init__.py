"""Semi-supervised classification by particle competition, in scikit-learn's form."""

from pcl_sim.learn.classifier import ParticleCompetitionClassifier, UnreachedWarning
from pcl_sim.learn.validation import Holdout, LabelledKFold, holdout_accuracy

__all__ = [
    "Holdout",
    "LabelledKFold",
    "ParticleCompetitionClassifier",
    "UnreachedWarning",
    "holdout_accuracy",
]
