"""The command line. It parses arguments and calls the library."""

import argparse
import sys
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import spectra as sp

_READ_OPTIONS = {
    "lab": "a table of lab values, joined by sample id",
    "quantity": "reflectance, absorbance, transmittance, kubelka_munk or counts",
    "scale": "fraction, percent, or the number that stands for 1",
    "unit": "nm, um or cm-1",
    "id_column": "the column of sample ids",
    "id_pattern": "a regular expression whose group is the sample id in a scan's name",
    "sheet": "the sheet of a workbook that holds the spectra",
    "encoding": "of text files, such as cp1252",
}


def _read(args: argparse.Namespace) -> Any:
    if args.source == ["example"] and not Path("example").exists():
        return sp.example()
    options = {name: getattr(args, name) for name in (*_READ_OPTIONS, "skip_damaged")}
    spectra = sp.read(args.source[0] if len(args.source) == 1 else args.source, **options)
    args.notes += [spectra._title(), *spectra.notes]
    return spectra


def _fit_options(args: argparse.Namespace) -> dict[str, Any]:
    cv = int(args.cv) if args.cv.isdigit() else args.cv
    return {"groups": args.groups, "cv": None if cv in (0, "none") else cv, "target_unit": args.target_unit}


def _compare(args: argparse.Namespace) -> None:
    study = sp.compare_transforms(
        _read(args), args.target, permutations=args.permutations, **_fit_options(args)
    )
    if args.out:
        study.save(args.out)
    print(study)


def _calibrate(args: argparse.Namespace) -> None:
    model = sp.calibrate(_read(args), args.target, **_fit_options(args))
    model.save(args.out)
    if args.report:
        model.report(args.report)
    print(model.summary())


def _predict(args: argparse.Namespace) -> None:
    table = sp.assess(sp.load(args.model), _read(args), args.coverage)
    if args.out:
        sp.write_table(table, args.out)
    print(table.to_string(float_format="{:.4g}".format, max_rows=20 if args.out else None))


def _convert(args: argparse.Namespace) -> None:
    spectra = _read(args)
    with warnings.catch_warnings(record=True, action="always") as caught:
        spectra.save(args.out)
    args.notes += [str(warning.message) for warning in caught]


def _map(args: argparse.Namespace) -> None:
    options = {"coverage": args.coverage, "scale": args.scale, "bare_soil": not args.all_pixels}
    result: Any = sp.map_image(sp.load(args.model), args.image, args.out, **options)
    if args.plot:
        result.plot().figure.savefig(args.plot, dpi=200)
    print(result)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("spectra", description="Predict soil properties from spectra.")
    parser.add_argument("--version", action="version", version=f"soil-spectra {sp.__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(run: Any, text: str, out: str, *, needs_out: bool = True) -> argparse.ArgumentParser:
        one = commands.add_parser(run.__name__[1:], help=text, description=text)
        one.set_defaults(run=run)
        if run in (_predict, _map):
            one.add_argument("model", help="a model file")
            one.add_argument("--coverage", type=float, default=0.9, help="of the intervals (default 0.9)")
        if run in (_compare, _calibrate):
            folds = "10" if run is _compare else "5"
            one.add_argument("--target", required=True, help="the column to predict")
            one.add_argument("--target-unit", help="its unit, for labels")
            one.add_argument("--groups", help="a column whose samples are held out together")
            one.add_argument("--cv", default=folds, help=f"a number of folds, or loo (default {folds})")
        one.add_argument("--out", "-o", type=Path, required=needs_out, help=out)
        if run is not _map:
            one.add_argument("source", nargs="+", help="files, a folder, a pattern, or the word example")
            reading = one.add_argument_group("how to read the spectra (rarely needed, but for --lab)")
            for name, meaning in _READ_OPTIONS.items():
                reading.add_argument(f"--{name.replace('_', '-')}", help=meaning)
            reading.add_argument(
                "--skip-damaged", action="store_true", help="leave out files that cannot be read"
            )
        return one

    compare = command(
        _compare,
        "compare transforms and print their equations",
        "a folder for tables and figures",
        needs_out=False,
    )
    compare.add_argument("--permutations", type=int, default=999, help="0 skips the test (default 999)")
    calibrate = command(
        _calibrate, "fit, validate and save the most accurate model", "the model file to write"
    )
    calibrate.add_argument("--report", type=Path, help="an HTML page to write")
    command(_predict, "apply a saved model to new spectra", "a .csv or .xlsx file to write", needs_out=False)
    command(_convert, "gather spectra into one file", "a .csv, .xlsx or .sli file to write")
    mapping = command(_map, "apply a saved model to an image", "a .hdr (ENVI) or .tif file to write")
    mapping.add_argument("image", help="an ENVI cube, or its header")
    mapping.add_argument("--scale", help=_READ_OPTIONS["scale"])
    mapping.add_argument("--all-pixels", action="store_true", help="also map what is not bare soil")
    mapping.add_argument("--plot", type=Path, help="a .png file for a quick look")
    return parser


def _refuse_overwriting_input(args: argparse.Namespace) -> None:
    given = vars(args)
    inputs = [*given.get("source", []), *filter(None, map(given.get, ("lab", "model", "image")))]
    taken = {Path(name).resolve() for name in inputs if Path(name).is_file()}
    for out in filter(None, map(given.get, ("out", "report", "plot"))):
        if out.resolve() in taken:
            raise ValueError(
                f"This command already uses '{out}', and would overwrite it. Choose another name."
            )
        taken.add(out.resolve())


def main(arguments: Sequence[str] | None = None) -> int:
    args = _parser().parse_args(arguments, argparse.Namespace(notes=[]))
    # A console that cannot show ² or – must not cost the user a finished result.
    sys.stdout.reconfigure(errors="replace")  # type: ignore[union-attr]
    with warnings.catch_warnings():
        # Results carry these as notes, which are printed.
        warnings.simplefilter("ignore", sp.SpectraWarning)
        try:
            _refuse_overwriting_input(args)
            args.run(args)
        except (ValueError, OSError) as error:
            print(f"spectra: {error}", file=sys.stderr)
            return 1
        except KeyboardInterrupt:
            return 130
    print("", *args.notes, sep="\n", file=sys.stderr)
    return 0
