from tests.support.app_fixtures import join, settings, workspace  # noqa: F401
