import subprocess
import sys

import pytest
from alembic.autogenerate import compare_metadata
from alembic.config import Config
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory

from db.engine.connection import FORMAT
from db.engine.postgresql import LONG_UNIQUE
from db.models import Base
from db.models.base import Live


def is_migrated(_object, name, *_):
    return name not in (*Live.metadata.tables, LONG_UNIQUE)


@pytest.mark.both_databases
def test_the_migrations_make_the_tables_that_the_models_describe(workspace):
    config = Config()
    config.set_main_option("script_location", "db:migrations")
    assert ScriptDirectory.from_config(config).get_current_head() == FORMAT
    with workspace.db.engine.connect() as connection:
        context = MigrationContext.configure(connection, opts={"include_object": is_migrated})
        assert compare_metadata(context, Base.metadata) == []


def test_a_file_that_is_no_database_is_refused_untouched(stancelab, home):
    home.mkdir()
    (home / "stancelab.sqlite").write_text("notes " * 100)
    assert "cannot be opened" in stancelab("predict", fails=True)
    assert (home / "stancelab.sqlite").read_text() == "notes " * 100


def test_the_web_process_never_imports_torch():
    script = """
import importlib, pkgutil, sys
import app.cli, app.services, app.views
for package in (app.services, app.views):
    for module in pkgutil.walk_packages(package.__path__, package.__name__ + "."):
        if module.name != "app.views.main":
            importlib.import_module(module.name)
assert "app.views.results.page" in sys.modules
assert not {"torch", "transformers", "umap"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_the_launchers_settings_beat_a_stray_config_file(tmp_path):
    (tmp_path / ".streamlit").mkdir()
    stray = '[browser]\ngatherUsageStats = true\n[server]\naddress = "0.0.0.0"\nallowedHosts = ["*"]\n'
    (tmp_path / ".streamlit" / "config.toml").write_text(stray)
    script = """
from streamlit import config, net_util
from app.views import server
from app.web.site import Site
server.configure(Site("127.0.0.1", 8501))
assert config.get_option("server.address") == "127.0.0.1"
assert config.get_option("browser.gatherUsageStats") is False
assert "*" not in config.get_option("server.allowedHosts")
assert net_util.get_external_ip.__module__ == net_util.get_internal_ip.__module__ == "app.views.server"
"""
    subprocess.run([sys.executable, "-c", script], check=True, cwd=tmp_path)
