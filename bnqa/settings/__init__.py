"""A workspace's settings: bnqa.toml, under variables such as BNQA_WIKI__CONTACT."""

import tomllib
from pathlib import Path

from pydantic import ValidationError
from pydantic_settings import BaseSettings, PydanticBaseSettingsSource, SettingsConfigDict

from bnqa.errors import UserError
from bnqa.files import read_text
from bnqa.settings.annotation import AnnotationSettings
from bnqa.settings.label import LabelSettings
from bnqa.settings.nq import NqSettings
from bnqa.settings.questions import QuestionsSettings
from bnqa.settings.related import RelatedSettings
from bnqa.settings.release import ReleaseSettings
from bnqa.settings.run import RunSettings
from bnqa.settings.translate import TranslateSettings
from bnqa.settings.wiki import WikiSettings


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="BNQA_",
        env_nested_delimiter="__",
        extra="forbid",
        frozen=True,
        use_attribute_docstrings=True,
    )

    simulated: bool = False
    """For trials: model-made labels stand in for people's, and nothing can be published."""
    nq: NqSettings = NqSettings()
    wiki: WikiSettings = WikiSettings()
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
    try:
        values = tomllib.loads(read_text(path, limit=2**20))
        # Checked here, since the constructor takes some unknown names as options of its own.
        if unknown := values.keys() - Settings.model_fields.keys():
            raise UserError(f"{place}: {min(unknown)}: no such setting.")
        return Settings(**values)
    except tomllib.TOMLDecodeError as error:
        raise UserError(f"{place}: not valid TOML: {error}.") from error
    except ValidationError as error:
        faults = (
            ".".join(map(str, fault["loc"]))
            + ": "
            + ("no such setting" if fault["type"] == "extra_forbidden" else fault["msg"])
            for fault in error.errors()
        )
        raise UserError(f"{place}: {'; '.join(faults)}.") from error
