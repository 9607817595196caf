"""The main job: solve a function exactly, train a network on it, and compare the two."""

from cubecut.study.api import study, study_run
from cubecut.study.views import LayeredStudy, Study

__all__ = ["LayeredStudy", "Study", "study", "study_run"]
