"""The command line. It parses arguments and calls the library."""

import argparse
import sys
import warnings
from collections.abc import Sequence
from contextlib import suppress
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
    _refuse_overwriting_spectra(args)
    options = {name: getattr(args, name) for name in (*_READ_OPTIONS, "skip_damaged")}
    spectra = sp.read(args.source[0] if len(args.source) == 1 else args.source, **options)
    args.notes += [spectra._title(), *spectra.notes]
    return spectra


def _refuse_overwriting_spectra(args: argparse.Namespace) -> None:
    from spectra.reading.sources import files_of

    if args.out and args.out.resolve() in {path.resolve() for path, _ in files_of(args.source)}:
        try:
            sp.read(args.out)
        except sp.ReadError:
            return
        raise ValueError(
            f"'{args.out}' is among the spectra to read, and would be overwritten. Write elsewhere."
        )


def _fit_options(args: argparse.Namespace) -> dict[str, Any]:
    cv = int(args.cv) if args.cv.isdigit() else args.cv
    return {"groups": args.groups, "cv": None if cv in (0, "none") else cv, "target_unit": args.target_unit}


def _compare(args: argparse.Namespace) -> Any:
    if len(args.target) > 1:
        raise ValueError("compare takes one --target. Run it for each.")
    study = sp.compare_transforms(
        _read(args), args.target[0], permutations=args.permutations, **_fit_options(args)
    )
    if args.out:
        study.save(args.out)
    return study


def _calibrate(args: argparse.Namespace) -> Any:
    if args.report and (len(args.target) > 1 or args.report.suffix.lower() not in (".html", ".htm")):
        raise ValueError("--report takes one --target, and a name that ends in .html.")
    models = sp.calibrate(_read(args), args.target, **_fit_options(args))
    sp.save(models if len(models) > 1 else models[args.target[0]], args.out)
    if args.report:
        models[args.target[0]].report(args.report)
    return "\n\n".join(str(model.summary()) for model in models.values())


def _predict(args: argparse.Namespace) -> Any:
    model, spectra = sp.load(args.model), _read(args)
    table = sp.assess(model, spectra.average_replicates() if args.average else spectra, args.coverage)
    if args.out:
        sp.write_table(table, args.out)
    return table.to_string(float_format="{:.4g}".format, max_rows=20 if args.out else None)


def _convert(args: argparse.Namespace) -> Any:
    _read(args).save(args.out)
    return f"Wrote {args.out}."


def _map(args: argparse.Namespace) -> Any:
    options = {"coverage": args.coverage, "scale": args.scale, "bare_soil": not args.all_pixels}
    result: Any = sp.map_image(sp.load(args.model), args.image, args.out, **options)
    if args.plot:
        result.plot().figure.savefig(args.plot, dpi=200)
    return result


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
            one.add_argument("--target", required=True, action="append", help="the column to predict")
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
    predict = command(
        _predict, "apply a saved model to new spectra", "a .csv or .xlsx file to write", needs_out=False
    )
    predict.add_argument("--average", action="store_true", help="average the scans that share a sample id")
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
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", sp.SpectraWarning)
        try:
            _refuse_overwriting_input(args)
            printed = str(args.run(args))
        except (ValueError, OSError) as error:
            print(f"spectra: {error}", file=sys.stderr)
            return 1
        except KeyboardInterrupt:
            return 130
    notes = dict.fromkeys([*args.notes, *(str(warning.message) for warning in caught)])
    print(*(note for note in notes if note not in printed), "", sep="\n", file=sys.stderr)
    with suppress(BrokenPipeError):
        print(printed, flush=True)
    return 0
