from tests.support.app_fixtures import browser, join, settings, visit, workspace  # noqa: F401
