"""A workspace's settings: bnqa.toml, overridden by variables such as BNQA_WIKI__CONTACT."""

import os
import re
import tomllib
from collections.abc import Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from pydantic_settings import (
    BaseSettings,
    PydanticBaseSettingsSource,
    SettingsConfigDict,
    SettingsError,
)

from bnqa.errors import UserError
from bnqa.files import read_text
from bnqa.settings.annotation import AnnotationSettings
from bnqa.settings.chat import KEY_VARIABLE, ChatSettings
from bnqa.settings.label import LabelSettings
from bnqa.settings.nq import NqSettings
from bnqa.settings.questions import QuestionsSettings
from bnqa.settings.related import RelatedSettings
from bnqa.settings.release import ReleaseSettings
from bnqa.settings.run import RunSettings
from bnqa.settings.splits import SplitSettings
from bnqa.settings.translate import TranslateSettings
from bnqa.settings.wiki import WikiSettings

_HINTS = {
    "Unescaped|hex value": " Put a path with backslashes in 'single quotes'.",
    "Cannot declare": " The file has that table already: move these lines into it.",
    "Cannot overwrite": " That setting is set twice: keep one line.",
}


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="BNQA_",
        env_nested_delimiter="__",
        extra="forbid",
        frozen=True,
        use_attribute_docstrings=True,
    )

    simulated: bool = False
    """For trials: model-made labels count as people's, and nothing can be published."""
    nq: NqSettings = NqSettings()
    wiki: WikiSettings = WikiSettings()
    splits: SplitSettings = SplitSettings()
    chat: ChatSettings = ChatSettings()
    translate: TranslateSettings = TranslateSettings()
    related: RelatedSettings = RelatedSettings()
    label: LabelSettings = LabelSettings()
    questions: QuestionsSettings = QuestionsSettings()
    release: ReleaseSettings = ReleaseSettings()
    annotation: AnnotationSettings = AnnotationSettings()
    run: RunSettings = RunSettings()

    @classmethod
    def settings_customise_sources(
        cls,
        settings_cls: type[BaseSettings],
        init_settings: PydanticBaseSettingsSource,
        env_settings: PydanticBaseSettingsSource,
        dotenv_settings: PydanticBaseSettingsSource,
        file_secret_settings: PydanticBaseSettingsSource,
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        return env_settings, init_settings


def load_settings(path: Path, *, shown_as: Path | None = None) -> Settings:
    place = shown_as or path
    for variable in os.environ:
        table, nested, _ = variable.lower().removeprefix("bnqa_").partition("__")
        if variable.startswith("BNQA_") and nested and table not in Settings.model_fields:
            raise UserError(f"The variable {variable}: {_unknown(table)}.")
    try:
        values = tomllib.loads(read_text(path, limit=2**20))
        # Checked here, since the constructor takes some unknown names as options of its own.
        if unknown := values.keys() - Settings.model_fields.keys():
            raise UserError(f"{place}: {_unknown(min(unknown))}.")
        if isinstance(values.get("chat"), dict) and "key" in values["chat"]:
            raise UserError(f"{place}: chat.key: remove it, and set the variable {KEY_VARIABLE}.")
        return Settings(**values)
    except tomllib.TOMLDecodeError as error:
        hint = "".join(text for cause, text in _HINTS.items() if re.search(cause, str(error)))
        raise UserError(f"{place}: not valid TOML: {error}.{hint}") from error
    except RecursionError as error:
        raise UserError(f"{place}: the TOML is nested too deeply.") from error
    except SettingsError as error:
        raise UserError(
            f'A BNQA_ variable: {error}. A list or a table is written as JSON: ["a", "b"].'
        ) from error
    except ValidationError as error:
        raise UserError(f"{place}: {'; '.join(map(_fault, error.errors()))}.") from error


def _fault(fault: Mapping[str, Any]) -> str:
    name = ".".join(map(str, fault["loc"]))
    told = _unknown(name) if fault["type"] == "extra_forbidden" else f"{name}: {fault['msg']}"
    variable = f"BNQA_{name.replace('.', '__').upper()}"
    return f"{told} (set by the variable {variable})" if variable in os.environ else told


def _unknown(name: str) -> str:
    known = [*Settings.model_fields]
    for table, field in Settings.model_fields.items():
        known += [f"{table}.{key}" for key in getattr(field.annotation, "model_fields", ())]
    # A key that was added at the end of the file belongs to the file's last table.
    moved = [one for one in known if one.rpartition(".")[2] == name.rpartition(".")[2]]
    near = moved or get_close_matches(name.lower(), known, 1)
    return f"{name}: no such setting" + (f" (the nearest is {' or '.join(near)})" if near else "")
