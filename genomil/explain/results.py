"""What training stores for the research pages."""

from pathlib import Path

from genomil.mil.ensemble import Ensemble
from genomil.mil.training.evaluation import Evaluation
from genomil.mil.training.fold import Job


def store_results(job: Job, ensemble: Ensemble, evaluation: Evaluation, folder: Path) -> None:
    folder.mkdir()
