"""Commands for question generation."""

from pathlib import Path
from typing import Annotated

import typer

from bnqa.errors import UserError
from bnqa.extras import require_questions_extra
from flows.cli.options import ForceOption, print_json

commands = typer.Typer()
qg = typer.Typer(help="Train and use a question generator (EGSS).", no_args_is_help=True)
commands.add_typer(qg, name="qg")

File = Annotated[Path, typer.Argument(help="A SQuAD-style file.")]
Model = Annotated[Path, typer.Argument(metavar="DIR", help="The folder of a trained generator.")]
Out = Annotated[Path, typer.Option(help="The folder to train into.")]
Beam = Annotated[int, typer.Option(min=0, max=100, help="The beam's size; 0 keeps the recipe's.")]
Syntax = Annotated[
    str, typer.Option(help="A spaCy pipeline, a folder from train-parser, a CoNLL-U file or plain.")
]
Vectors = Annotated[
    str, typer.Option(help="A GloVe-format file, a spaCy pipeline or a transformer encoder.")
]
Treebanks = Annotated[list[Path] | None, typer.Option("--treebank", help="A CoNLL-U file.")]
Entities = Annotated[
    list[Path] | None, typer.Option("--entities", help="A file with a word and its label a line.")
]


@qg.command()
def train(
    file: File,
    out: Out,
    epochs: Annotated[int | None, typer.Option(min=1, help="By default, the recipe's.")] = None,
    dev: Annotated[Path | None, typer.Option(help="Questions that choose the best epoch.")] = None,
    recipe: Annotated[
        str, typer.Option(help="quick (English's default), bangla (Bangla's) or paper.")
    ] = "",
    changes: Annotated[
        list[str] | None, typer.Option("--set", help="Change the recipe, as in gcn=false.")
    ] = None,
    syntax: Syntax = "",
    vectors: Vectors = "",
    force: ForceOption = False,
) -> None:
    """Train a generator on English or Bangla questions. A stopped run resumes."""
    require_questions_extra()
    from flows.cli.outputs import claim_folder
    from tasks.questions.reading import read_targets
    from tasks.questions.recipes import choose_recipe
    from tasks.questions.wording import language_of

    settings: dict[str, object] = {} if epochs is None else {"epochs": epochs}
    for change in changes or []:
        name, equals, value = change.partition("=")
        if not equals:
            raise UserError(f"--set {change}: write a setting as NAME=VALUE.")
        settings[name.strip()] = value.strip()
    targets = read_targets(file, questions=True, training=True)
    held_out = read_targets(dev, questions=True) if dev else []
    language = language_of([target.sentence for target in targets])
    chosen = choose_recipe(recipe or {"en": "quick", "bn": "bangla"}[language], settings)

    from tasks.questions import asking
    from tasks.questions.generator import MODEL_FILE

    sources = asking.choose_sources(language, syntax, vectors)
    claim_folder(out, MODEL_FILE, filter(None, (file, dev)), (chosen, sources), force=force)
    asking.train(targets, held_out, out, chosen, sources)
    typer.echo(out)


@qg.command()
def generate(
    model: Model, file: File, beam: Beam = 0, syntax: Syntax = "", vectors: Vectors = ""
) -> None:
    """Write a question for each answer, as JSON lines: id, question, answer, sentence."""
    require_questions_extra()
    from tasks.questions.reading import read_targets

    targets = read_targets(file, questions=False)

    from tasks.questions.asking import ask
    from tasks.questions.generator import Generator

    questions = ask(Generator.load(model), targets, beam=beam, syntax=syntax, vectors=vectors)
    for target, question in zip(targets, questions, strict=True):
        row = {"id": target.id, "question": question}
        print_json(row | {"answer": target.answer_text, "sentence": target.sentence})


@qg.command()
def evaluate(
    model: Model,
    file: File,
    beam: Beam = 0,
    syntax: Syntax = "",
    vectors: Vectors = "",
    meteor: Annotated[bool, typer.Option(help="Also METEOR, for English; needs Java.")] = True,
) -> None:
    """Score generated questions against the file's, as one JSON object."""
    require_questions_extra()
    from tasks.questions.reading import read_targets
    from tasks.questions.scoring import score_texts, start_meteor
    from tasks.questions.wording import language_of

    targets = read_targets(file, questions=True)
    language = language_of([target.sentence for target in targets])
    scorer = start_meteor() if meteor and language == "en" else None

    from tasks.questions.asking import ask
    from tasks.questions.generator import Generator

    questions = ask(Generator.load(model), targets, beam=beam, syntax=syntax, vectors=vectors)
    references = [target.question for target in targets]
    scores = score_texts(questions, references, language, meteor=scorer)
    print_json(scores | {"questions": len(targets)})


@qg.command()
def sentences(files: Annotated[list[Path], typer.Argument(help="SQuAD-style files.")]) -> None:
    """List the answers' sentences, one a line, for another parser to turn into CoNLL-U."""
    from tasks.questions.reading import read_targets

    targets = (target for file in files for target in read_targets(file, questions=False))
    for sentence in dict.fromkeys(" ".join(target.sentence.split()) for target in targets):
        typer.echo(sentence.encode())


@qg.command()
def train_parser(
    out: Out,
    treebanks: Treebanks = None,
    entities: Entities = None,
    encoder: Annotated[str, typer.Option(help="A multilingual encoder; LaBSE by default.")] = "",
    words: Annotated[int, typer.Option(min=1, help="The most words taken from a file.")] = 30_000,
    epochs: Annotated[int, typer.Option(min=1)] = 6,
    force: ForceOption = False,
) -> None:
    """Train a light tagger, parser and entity recogniser. Treebanks may be in any language."""
    require_questions_extra()
    from tasks.questions.syntax.treebanks import read_conllu, read_entities, sample

    if not treebanks or not entities:
        raise UserError("Name at least one --treebank and one --entities file.")
    trees = [parse for path in treebanks for parse in sample(read_conllu(path), words)]
    named = [parse for path in entities for parse in sample(read_entities(path), words)]

    from bnqa.settings.label import LABSE
    from flows.cli.outputs import claim_folder
    from tasks.questions.asking import absolute_name
    from tasks.questions.syntax import learning
    from tasks.questions.syntax.parser import PARSER_FILE

    claim_folder(out, PARSER_FILE, [*treebanks, *entities], (encoder, words, epochs), force=force)
    parser = learning.train_parser(
        trees, named, encoder=absolute_name(encoder or LABSE), epochs=epochs
    )
    parser.save(out)
    typer.echo(out)


@qg.command()
def evaluate_parser(
    parser: Annotated[Path, typer.Argument(metavar="DIR", help="A folder from train-parser.")],
    treebanks: Treebanks = None,
    entities: Entities = None,
) -> None:
    """Score a trained parser on test files, as one JSON object."""
    require_questions_extra()
    from tasks.questions.syntax.treebanks import read_conllu, read_entities

    gold = [
        [parse for path in paths for parse in read(path)]
        for read, paths in ((read_conllu, treebanks), (read_entities, entities))
        if paths
    ]
    if not gold:
        raise UserError("Name a --treebank or an --entities file to score on.")

    from tasks.questions.syntax.learning import score_parses
    from tasks.questions.syntax.parser import Parser

    trained, scores = Parser.load(parser), {}
    for parses in gold:
        scores.update(score_parses(trained.parse([parse.words for parse in parses]), parses))
    print_json(scores)
