"""What the run of a language model keeps as its settings. The key is never among it."""

from pydantic import BaseModel, Field

from app.models.llm.prompt import Prompt, Shown
from db.models import Run


class Asked(BaseModel):
    model: str
    prompt: Prompt
    examples: int  # how many were wanted
    url: str  # where it was last asked
    dropped: list[Shown] = Field(default=[])  # the examples that the prompt had at first, and has no longer
    hosts: list[str] = Field(default=[])
    days: list[str] = Field(default=[])  # on which it answered, in UTC
    served: list[str] = Field(default=[])  # the names that the server gave the model
    refused: list[str] = Field(default=[])  # the options of a request that the server would not take
    replies: int = 0  # without the requests that failed
    input_tokens: int = 0
    output_tokens: int = 0
    seconds: float = 0.0

    @classmethod
    def of(cls, run: Run) -> "Asked":
        return cls.model_validate(run.settings)
