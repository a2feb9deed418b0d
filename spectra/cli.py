"""The command line. It parses arguments and calls the library."""

import argparse
import sys
import warnings
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeAlias

import spectra as sp
from spectra._utils import file_kinds
from spectra._utils.files import check_replaceable, own_history, record_input

_Commands: TypeAlias = "argparse._SubParsersAction[argparse.ArgumentParser]"
# The files that a command writes, each with its kind. None stands for one that was not asked for.
_Outputs: TypeAlias = list[tuple[Path | None, str]]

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
_INPUT_ARGUMENTS = ("lab", "library", "model", "image")

_MAX_PREVIEW_ROWS = 20
_PLOT_DPI = 200
_EXIT_INTERRUPTED = 130  # what shells report after Ctrl-C


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command: its result goes to stdout, and notes and errors go to stderr."""
    args = _build_parser().parse_args(arguments, argparse.Namespace(notes=[]))
    # A console that cannot show ² or – must not cost the user a finished result.
    sys.stdout.reconfigure(errors="replace")  # type: ignore[union-attr]
    with warnings.catch_warnings(record=True) as caught, own_history():
        warnings.simplefilter("always", sp.SpectraWarning)
        try:
            _record_named_inputs(args)
            _check_outputs(args)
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
    _add_select(commands)
    _add_mean(commands)
    _add_convert(commands)
    _add_map(commands)
    return parser


def _add_compare(commands: _Commands) -> None:
    parser = _new_command(commands, "compare", "compare transforms and print their equations")
    _add_fit_arguments(parser, default_folds=10)
    parser.add_argument("--out", "-o", type=Path, help="a folder for tables and figures")
    _add_read_arguments(parser)
    parser.add_argument("--permutations", type=int, default=999, help="0 skips the test (default 999)")
    parser.set_defaults(run=_compare, outputs=_compare_outputs)


def _compare_outputs(args: argparse.Namespace) -> _Outputs:
    if not args.out:
        return []
    if args.out.suffix and not args.out.is_dir():
        return [(args.out, file_kinds.COMPARISON)]
    return [
        (args.out / "table.csv", file_kinds.COMPARISON),
        (args.out / "table.xlsx", file_kinds.COMPARISON),
        (args.out / "correlations.png", file_kinds.FIGURE),
        (args.out / "predictions.png", file_kinds.FIGURE),
    ]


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
    parser.add_argument("--library", help="a table of other soils with the same target, to start from")
    parser.set_defaults(run=_calibrate, outputs=_calibrate_outputs)


def _calibrate_outputs(args: argparse.Namespace) -> _Outputs:
    return [(args.out, file_kinds.MODEL), (args.report, file_kinds.REPORT)]


def _calibrate(args: argparse.Namespace) -> str:
    if args.report:
        is_html = args.report.suffix.lower() in (".html", ".htm")
        if len(args.target) > 1 or not is_html:
            raise ValueError("--report takes one --target, and a name that ends in .html.")
    library = sp.read(args.library) if args.library else None
    models = sp.calibrate(_read(args), args.target, library=library, **_fit_options(args))
    first_model = models[args.target[0]]
    sp.save(models if len(models) > 1 else first_model, args.out)
    if args.report:
        first_model.report(args.report)
    return "\n\n".join(str(model.summary()) for model in models.values())


def _add_predict(commands: _Commands) -> None:
    parser = _new_command(commands, "predict", "apply a saved model to new spectra")
    _add_model_arguments(parser)
    _add_table_output(parser, file_kinds.PREDICTIONS)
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


def _add_select(commands: _Commands) -> None:
    parser = _new_command(commands, "select", "choose the soils to send to the laboratory")
    parser.add_argument("-n", "--n", type=int, required=True, help="how many")
    parser.add_argument("--target", help="for a later round: the column of the lab values so far")
    parser.add_argument("--groups", help="a column, such as the field, to spread the choice over")
    _add_table_output(parser, file_kinds.LAB_LIST)
    _add_read_arguments(parser)
    parser.set_defaults(run=_select)


def _select(args: argparse.Namespace) -> str:
    spectra = _read(args)
    chosen = spectra[sp.select_for_lab(spectra, args.n, target=args.target, groups=args.groups)]
    table = chosen.samples[[]].assign(priority=range(1, args.n + 1))
    if args.out:
        sp.write_table(table, args.out)
    return table.to_string()


def _add_mean(commands: _Commands) -> None:
    parser = _new_command(commands, "mean", "estimate the mean of all scanned soils")
    parser.add_argument("--target", required=True, help="the column of lab values")
    parser.add_argument("--by", help="a column of fields or strata")
    parser.add_argument("--weights", help="a column of what each sample stands for, such as an area")
    parser.add_argument("--coverage", type=float, default=0.9, help="of the intervals (default 0.9)")
    _add_table_output(parser, file_kinds.MEANS)
    _add_read_arguments(parser)
    parser.set_defaults(run=_mean)


def _mean(args: argparse.Namespace) -> str:
    means = sp.estimate_mean(
        _read(args), args.target, by=args.by, weights=args.weights, coverage=args.coverage
    )
    if args.out:
        sp.write_table(means, args.out, means.notes)
    return repr(means)


def _add_convert(commands: _Commands) -> None:
    parser = _new_command(commands, "convert", "gather spectra into one file")
    parser.add_argument("--out", "-o", type=Path, required=True, help="a .csv, .xlsx or .sli file to write")
    _add_read_arguments(parser)
    parser.set_defaults(run=_convert, outputs=_convert_outputs)


def _convert_outputs(args: argparse.Namespace) -> _Outputs:
    if args.out.suffix.lower() in (".sli", ".hdr"):
        return [(args.out.with_suffix(suffix), file_kinds.LIBRARY) for suffix in (".sli", ".hdr")]
    return [(args.out, file_kinds.SPECTRA)]


def _convert(args: argparse.Namespace) -> str:
    _read(args).save(args.out)
    return f"Wrote {args.out}."


def _add_map(commands: _Commands) -> None:
    parser = _new_command(commands, "map", "apply a saved model to an image")
    _add_model_arguments(parser)
    parser.add_argument("--out", "-o", type=Path, required=True, help="a .hdr (ENVI) or .tif file to write")
    parser.add_argument("image", help="a GeoTIFF, an ENVI cube, or its header")
    parser.add_argument("--scale", type=_number_or_word, help=_READ_OPTIONS["scale"])
    parser.add_argument("--offset", type=float, help="such as -1000 for Sentinel-2, or -0.2 for Landsat")
    parser.add_argument("--all-pixels", action="store_true", help="also map what is not bare soil")
    parser.add_argument("--plot", type=Path, help="a .png file for a quick look")
    parser.set_defaults(run=_map, outputs=_map_outputs)


def _number_or_word(text: str) -> float | str:
    try:
        return float(text)
    except ValueError:
        return text


def _map_outputs(args: argparse.Namespace) -> _Outputs:
    # map_image itself checks the data file that goes with a header, before it starts.
    return [(args.out, file_kinds.MAP), (args.plot, file_kinds.FIGURE)]


def _map(args: argparse.Namespace) -> str:
    model = sp.load(args.model)
    result = sp.map_image(
        model,
        args.image,
        args.out,
        coverage=args.coverage,
        scale=args.scale,
        offset=args.offset,
        bare_soil=not args.all_pixels,
    )
    if args.plot:
        # Imported here, so that --help does not wait for numpy.
        from spectra.plots.saving import save_figure

        save_figure(result.plot(), args.plot, _PLOT_DPI)
    return str(result)


def _new_command(commands: _Commands, name: str, summary: str) -> argparse.ArgumentParser:
    parser = commands.add_parser(name, help=summary, description=summary)
    parser.add_argument(
        "--overwrite",
        action="store_true",
        help="replace other files than earlier results, but never an input",
    )
    return parser


def _add_table_output(parser: argparse.ArgumentParser, kind: str) -> None:
    parser.add_argument("--out", "-o", type=Path, help="a .csv or .xlsx file to write")
    parser.set_defaults(outputs=lambda args: [(args.out, kind)])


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
    # Only now is it known which files of a folder are inputs.
    _check_outputs(args)
    args.notes += [spectra._title(), *spectra.notes]
    return spectra


def _record_named_inputs(args: argparse.Namespace) -> None:
    names = [getattr(args, argument, None) for argument in _INPUT_ARGUMENTS]
    for name in [*getattr(args, "source", []), *names]:
        if name:
            record_input(Path(name).expanduser())


def _check_outputs(args: argparse.Namespace) -> None:
    """Refuse to write two results to one file, or to replace anything but an earlier result."""
    in_use = set()
    for path, kind in args.outputs(args):
        if path is None:
            continue
        if path.resolve() in in_use:
            raise ValueError(
                f"This command already uses '{path}', and would overwrite it. Choose another name."
            )
        in_use.add(path.resolve())

        check_replaceable(path, kind)
        if path.is_file() and not args.overwrite and file_kinds.result_kind(path) != kind:
            raise ValueError(
                f"'{path}' exists, and is not an earlier {kind} as this program left it. "
                "Choose another name, or add --overwrite to replace it."
            )
