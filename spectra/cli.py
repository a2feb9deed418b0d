"""The command line. It parses arguments and calls the library."""

import argparse
import sys
import warnings
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeAlias

import spectra as sp

_Commands: TypeAlias = "argparse._SubParsersAction[argparse.ArgumentParser]"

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
# The arguments that name a file, apart from the spectra themselves.
_INPUT_ARGUMENTS = ("lab", "model", "image")
_OUTPUT_ARGUMENTS = ("out", "report", "plot")

_MAX_PREVIEW_ROWS = 20
_EXIT_INTERRUPTED = 130  # what shells report after Ctrl-C


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command: its result goes to stdout, and notes and errors go to stderr."""
    args = _build_parser().parse_args(arguments, argparse.Namespace(notes=[]))
    # A console that cannot show ² or – must not cost the user a finished result.
    sys.stdout.reconfigure(errors="replace")  # type: ignore[union-attr]
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", sp.SpectraWarning)
        try:
            _refuse_overwriting(args)
            result = args.run(args)
        except (ValueError, OSError) as error:
            print(f"spectra: {error}", file=sys.stderr)
            return 1
        except KeyboardInterrupt:
            return _EXIT_INTERRUPTED

    notes = args.notes + [str(warning.message) for warning in caught]
    new_notes = [note for note in dict.fromkeys(notes) if note not in result]
    print(*new_notes, "", sep="\n", file=sys.stderr)
    with suppress(BrokenPipeError):
        print(result, flush=True)
    return 0


def _build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("spectra", description="Predict soil properties from spectra.")
    parser.add_argument("--version", action="version", version=f"soil-spectra {sp.__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    _add_compare(commands)
    _add_calibrate(commands)
    _add_predict(commands)
    _add_convert(commands)
    _add_map(commands)
    return parser


def _add_compare(commands: _Commands) -> None:
    parser = _new_command(commands, "compare", "compare transforms and print their equations")
    _add_fit_arguments(parser, default_folds=10)
    parser.add_argument("--out", "-o", type=Path, help="a folder for tables and figures")
    _add_read_arguments(parser)
    parser.add_argument("--permutations", type=int, default=999, help="0 skips the test (default 999)")
    parser.set_defaults(run=_compare)


def _compare(args: argparse.Namespace) -> str:
    if len(args.target) > 1:
        raise ValueError("compare takes one --target. Run it for each.")
    spectra = _read(args)
    study = sp.compare_transforms(
        spectra, args.target[0], permutations=args.permutations, **_fit_options(args)
    )
    if args.out:
        study.save(args.out)
    return str(study)


def _add_calibrate(commands: _Commands) -> None:
    parser = _new_command(commands, "calibrate", "fit, validate and save the most accurate model")
    _add_fit_arguments(parser, default_folds=5)
    parser.add_argument("--out", "-o", type=Path, required=True, help="the model file to write")
    _add_read_arguments(parser)
    parser.add_argument("--report", type=Path, help="an HTML page to write")
    parser.set_defaults(run=_calibrate)


def _calibrate(args: argparse.Namespace) -> str:
    if args.report:
        is_html = args.report.suffix.lower() in (".html", ".htm")
        if len(args.target) > 1 or not is_html:
            raise ValueError("--report takes one --target, and a name that ends in .html.")
    models = sp.calibrate(_read(args), args.target, **_fit_options(args))
    first_model = models[args.target[0]]
    sp.save(models if len(models) > 1 else first_model, args.out)
    if args.report:
        first_model.report(args.report)
    return "\n\n".join(str(model.summary()) for model in models.values())


def _add_predict(commands: _Commands) -> None:
    parser = _new_command(commands, "predict", "apply a saved model to new spectra")
    _add_model_arguments(parser)
    parser.add_argument("--out", "-o", type=Path, help="a .csv or .xlsx file to write")
    _add_read_arguments(parser)
    parser.add_argument("--average", action="store_true", help="average the scans that share a sample id")
    parser.set_defaults(run=_predict)


def _predict(args: argparse.Namespace) -> str:
    model = sp.load(args.model)
    spectra = _read(args)
    if args.average:
        spectra = spectra.average_replicates()
    table = sp.assess(model, spectra, args.coverage)
    if args.out:
        sp.write_table(table, args.out)
    max_rows = _MAX_PREVIEW_ROWS if args.out else None
    return table.to_string(float_format="{:.4g}".format, max_rows=max_rows)


def _add_convert(commands: _Commands) -> None:
    parser = _new_command(commands, "convert", "gather spectra into one file")
    parser.add_argument("--out", "-o", type=Path, required=True, help="a .csv, .xlsx or .sli file to write")
    _add_read_arguments(parser)
    parser.set_defaults(run=_convert)


def _convert(args: argparse.Namespace) -> str:
    _read(args).save(args.out)
    return f"Wrote {args.out}."


def _add_map(commands: _Commands) -> None:
    parser = _new_command(commands, "map", "apply a saved model to an image")
    _add_model_arguments(parser)
    parser.add_argument("--out", "-o", type=Path, required=True, help="a .hdr (ENVI) or .tif file to write")
    parser.add_argument("image", help="an ENVI cube, or its header")
    parser.add_argument("--scale", help=_READ_OPTIONS["scale"])
    parser.add_argument("--all-pixels", action="store_true", help="also map what is not bare soil")
    parser.add_argument("--plot", type=Path, help="a .png file for a quick look")
    parser.set_defaults(run=_map)


def _map(args: argparse.Namespace) -> str:
    model = sp.load(args.model)
    result = sp.map_image(
        model, args.image, args.out, coverage=args.coverage, scale=args.scale, bare_soil=not args.all_pixels
    )
    if args.plot:
        result.plot().figure.savefig(args.plot, dpi=200)  # type: ignore[union-attr]
    return str(result)


def _new_command(commands: _Commands, name: str, summary: str) -> argparse.ArgumentParser:
    return commands.add_parser(name, help=summary, description=summary)


def _add_model_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", help="a model file")
    parser.add_argument("--coverage", type=float, default=0.9, help="of the intervals (default 0.9)")


def _add_fit_arguments(parser: argparse.ArgumentParser, default_folds: int) -> None:
    parser.add_argument("--target", required=True, action="append", help="the column to predict")
    parser.add_argument("--target-unit", help="its unit, for labels")
    parser.add_argument("--groups", help="a column whose samples are held out together")
    parser.add_argument(
        "--cv", default=str(default_folds), help=f"a number of folds, or loo (default {default_folds})"
    )


def _fit_options(args: argparse.Namespace) -> dict[str, Any]:
    cv = int(args.cv) if args.cv.isdigit() else args.cv
    if cv in (0, "none"):
        cv = None
    return {"groups": args.groups, "cv": cv, "target_unit": args.target_unit}


def _add_read_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", nargs="+", help="files, a folder, a pattern, or the word example")
    reading = parser.add_argument_group("how to read the spectra (rarely needed, but for --lab)")
    for name, meaning in _READ_OPTIONS.items():
        reading.add_argument(f"--{name.replace('_', '-')}", help=meaning)
    reading.add_argument("--skip-damaged", action="store_true", help="leave out files that cannot be read")


def _read(args: argparse.Namespace) -> "sp.Spectra":
    if args.source == ["example"] and not Path("example").exists():
        return sp.example()
    source = args.source[0] if len(args.source) == 1 else args.source
    options = {name: getattr(args, name) for name in _READ_OPTIONS}
    spectra = sp.read(source, skip_damaged=args.skip_damaged, **options)
    args.notes += [spectra._title(), *spectra.notes]
    return spectra


def _refuse_overwriting(args: argparse.Namespace) -> None:
    """Refuse to write over a file that the command reads, or to write two results to one file."""
    # Imported here, so that --help does not wait for numpy.
    from spectra.reading.sources import files_of

    sources = getattr(args, "source", [])
    named_inputs = [Path(name) for name in sources] + _given_paths(args, _INPUT_ARGUMENTS)
    in_use = {path.resolve() for path in named_inputs if path.is_file()}
    for output in _given_paths(args, _OUTPUT_ARGUMENTS):
        if output.resolve() in in_use:
            raise ValueError(
                f"This command already uses '{output}', and would overwrite it. Choose another name."
            )
        # A folder of scans may also hold the results of an earlier run, and those may be replaced.
        source_files = {path.resolve() for path, _ in files_of(sources)}
        if output.resolve() in source_files and _reads_as_spectra(output):
            raise ValueError(
                f"'{output}' is among the spectra to read, and would be overwritten. Write elsewhere."
            )
        in_use.add(output.resolve())


def _given_paths(args: argparse.Namespace, names: Sequence[str]) -> list[Path]:
    values = [getattr(args, name, None) for name in names]
    return [Path(value) for value in values if value]


def _reads_as_spectra(path: Path) -> bool:
    try:
        sp.read(path)
    except sp.ReadError:
        return False
    return True
