"""Workers, accounts, claims, groups, scope, languages, strata and students."""

from db.migrations.parts import audits, corpus, jobs, people, runs

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    corpus.upgrade()
    audits.upgrade()
    jobs.upgrade()
    people.upgrade()
    runs.upgrade()
