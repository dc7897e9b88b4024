"""Marking, in an answer's own Markdown, the sentences that the audit did not pass."""

from collections.abc import Mapping, Sequence

from pathfinder.research.answer.sentences import Sentence


def with_marks(answer: str, sentences: Sequence[Sentence], label: Mapping[str, str]) -> str:
    """Return the answer with a warning, such as `⚠ (unsupported)`, after each sentence that isn't sound."""
    for sentence in reversed(sentences):
        if not sentence.verdict.is_sound:
            end = sentence.statement.end
            answer = f"{answer[:end]} ⚠ ({label[f'verdict_{sentence.verdict}']}){answer[end:]}"
    return answer
