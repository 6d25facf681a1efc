"""How much a job takes on at once."""

# How many unlabelled texts are read ahead of the analyst. They are also STCC's default pool.
HEAD = 1000
# Few texts at first, so that suggestions come quickly; more later, as they pack better.
FIRST_CHUNK, CHUNK = 32, 128
# A step ends after about this long, so that other jobs get a turn and little is lost to a crash.
STEP_SECONDS = 20
