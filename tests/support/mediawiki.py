"""A real MediaWiki (Debian's package) on SQLite and PHP's own server."""

import os
import re
import sqlite3
import subprocess
from contextlib import closing, contextmanager
from pathlib import Path
from xml.sax.saxutils import escape

from tests.support.needs import missing, program
from tests.support.servers import free_port, wait_for_port

INSTALLED = Path(os.environ.get("BNQA_MEDIAWIKI", "/usr/share/mediawiki"))

RECORDED = re.compile(r"\[\[[^]]*:|#REDIRECT")

SETTINGS = """
wfLoadExtension('Cite');
$wgArticlePath = '/wiki/$1';
$wgScriptPath = '/w';
$wgJobRunRate = 0;
$wgDBservers = [[
    'type' => 'sqlite', 'dbname' => $wgDBname, 'dbDirectory' => $wgSQLiteDataDir, 'load' => 1,
    'flags' => DBO_DEFAULT, 'variables' => ['synchronous' => 'OFF'],
]];
$wgJobTypeConf['default'] = ['class' => 'JobQueueMemory'];
$wgParserCacheType = CACHE_NONE;
$wgUseImageMagick = false;
$wgCacheDirectory = __DIR__ . '/cache';
$wgLocalisationCacheConf['store'] = 'array';
"""

# Wikipedia's own layout: /w/api.php and /wiki/Title. Every request is logged.
ROUTER = """<?php
$path = parse_url($_SERVER['REQUEST_URI'], PHP_URL_PATH);
file_put_contents(__DIR__ . '/requests.log', $_SERVER['REQUEST_URI'] . "\\n", FILE_APPEND);
$script = $path === '/w/api.php' ? 'api.php' : 'index.php';
$_SERVER['SCRIPT_NAME'] = "/w/$script";
unset($_SERVER['PATH_INFO']);
chdir($_SERVER['DOCUMENT_ROOT']);
require $_SERVER['DOCUMENT_ROOT'] . "/$script";
"""


class MediaWiki:
    def __init__(self, folder, language):
        self.php = program("php")
        if not INSTALLED.is_dir():
            missing("MediaWiki")
        self.folder, self.port = Path(folder), free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.api = f"{self.url}/w/api.php"
        self.env = os.environ | {"MW_CONFIG_FILE": str(self.folder / "LocalSettings.php")}
        self.folder.mkdir(parents=True, exist_ok=True)
        self.maintain(
            "install",
            *("--dbtype", "sqlite", "--dbpath", self.folder / "db", "--dbname", "wiki"),
            *("--lang", language, "--confpath", self.folder, "--server", self.url),
            *("--pass", "only-for-this-test", "Wiki", "Admin"),
        )
        with (self.folder / "LocalSettings.php").open("a") as settings:
            settings.write(SETTINGS)
        (self.folder / "router.php").write_text(ROUTER)
        (self.folder / "requests.log").touch()
        for prefix in {"bn", "en", "fr"} - {language}:
            self.sql("INSERT INTO interwiki VALUES (?, ?, '', '', 0, 0)", prefix, f"{self.url}/$1")

    def maintain(self, script, *arguments, stdin=None):
        command = [self.php, INSTALLED / "maintenance" / f"{script}.php", *arguments]
        done = subprocess.run(command, env=self.env, input=stdin, text=True, capture_output=True)
        assert done.returncode == 0, done.stdout + done.stderr

    def sql(self, statement, *values):
        with closing(sqlite3.connect(self.folder / "db" / "wiki.sqlite")) as db, db:
            return db.execute(statement, values).fetchall()

    def load(self, pages):
        """Add many new pages, given as wikitext by title."""
        # Parsing is slow, and needed only to record language links, categories and redirects.
        linking = {title: text for title, text in pages.items() if RECORDED.search(text)}
        self._import(
            {title: pages[title] for title in pages if title not in linking}, "--no-updates"
        )
        self._import(linking)

    def _import(self, pages, *options):
        if not pages:
            return
        dump = "".join(
            f"<page><title>{escape(title)}</title><revision>"
            "<timestamp>2018-01-01T00:00:00Z</timestamp>"
            "<contributor><ip>127.0.0.1</ip></contributor>"
            f'<text xml:space="preserve">{escape(text)}</text></revision></page>'
            for title, text in pages.items()
        )
        self.maintain("importDump", "--quiet", *options, stdin=f"<mediawiki>{dump}</mediawiki>")

    def edit(self, title, text):
        self.maintain("edit", "--user", "Admin", title, stdin=text)

    def move(self, title, new_title):
        self.maintain("moveBatch", "--u", "Admin", stdin=f"{title}|{new_title}\n")

    def delete(self, title):
        self.maintain("deleteBatch", "--u", "Admin", stdin=f"{title}\n")

    def mark_disambiguation(self, title):
        """As Wikipedia's Disambiguator extension does, which Debian does not ship."""
        self.sql(
            "INSERT INTO page_props SELECT page_id, 'disambiguation', '', NULL FROM page "
            "WHERE CAST(page_title AS TEXT) = ?",
            title.replace(" ", "_"),
        )

    def requests(self):
        return (self.folder / "requests.log").read_text().splitlines()

    def page_views(self):
        return [path for path in self.requests() if path.startswith("/wiki/")]


@contextmanager
def mediawiki(folder, language, pages=None):
    wiki = MediaWiki(folder, language)
    if pages:
        wiki.load(pages)
    server = subprocess.Popen(
        [wiki.php, "-S", f"127.0.0.1:{wiki.port}", "-t", INSTALLED, wiki.folder / "router.php"],
        env=wiki.env,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    try:
        wait_for_port(wiki.port)
        yield wiki
    finally:
        server.kill()
        server.wait()


def wiki_settings(bangla, english=None):
    """The [wiki] table for local wikis. Without an English one, nothing else is ever asked."""
    return {
        "contact": "tests@example.org",
        "english_api": (english or bangla).api,
        "bangla_api": bangla.api,
        "requests_per_minute": 60_000,
        "retry_seconds": 0.01,
    }
