"""The main job: solve a function exactly, train a network on it, and compare the two."""

from cubecut.study.api import Study, study, study_run
from cubecut.study.folder import save_inspection

__all__ = ["Study", "save_inspection", "study", "study_run"]
