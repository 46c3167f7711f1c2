"""Fit the judge's weights, or cross-validate the whole fit."""

import argparse
import warnings
from functools import cache
from pathlib import Path

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from fourdmem.judge.weights import FOLDER, LANDMARK, MODELS
from fourdmem.language.model import load_model
from fourdmem_evals.fitting.judge.corpus import read_corpus
from fourdmem_evals.fitting.judge.network import fit_network, fit_reader
from fourdmem_evals.fitting.judge.validation import SPLITS, report, unfitted_sets, validate


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of public data sets")
    parser.add_argument("transcripts", type=Path, help="a folder of agents' transcripts")
    parser.add_argument("--multilingual", metavar="MODEL", help="fit to this multilingual model")
    parser.add_argument("--validate", choices=SPLITS, help="what to hold out; writes no weights")
    given = parser.parse_args()
    # The fits are stopped early on purpose.
    warnings.simplefilter("ignore", ConvergenceWarning)
    model = load_model(given.multilingual)
    if model is None:
        parser.error("the embedding model is not to be had")
    embed, multilingual = cache(model.embed_one), bool(given.multilingual)
    corpus = read_corpus(given.data, given.transcripts)
    if given.validate:
        unfitted = unfitted_sets(given.data)
        print(report(validate(corpus, unfitted, given.validate, embed, multilingual)))
        return
    wording, genres, space = fit_reader(corpus, embed, multilingual)
    parts = space._asdict() | fit_network(corpus, embed, multilingual)._asdict()
    np.savez(FOLDER / "wording.npz", **wording._asdict())
    np.savez(FOLDER / MODELS[multilingual], landmark=embed(LANDMARK), genres=genres, **parts)
    print(f"wrote the weights in {FOLDER}")


if __name__ == "__main__":
    main()
