"""Read SubRip and WebVTT subtitles as running speech. A sentence's place is the time at which it starts."""

import html
import re
from bisect import bisect_right
from collections.abc import Iterator

from pathfinder.documents.blocks import ExtractedBlock, strip_invisible
from pathfinder.documents.errors import Damaged
from pathfinder.documents.formats.extraction import Extract, RawDocument
from pathfinder.documents.formats.text import visible_text
from pathfinder.text import sentences

_CUE = re.compile(
    r"^[ \t]*(?:(\d+):)?(\d\d?):(\d\d)(?:[.,]\d+)? *-->.*((?:\n(?!.*-->|\d+ *\n.*-->).+)*)",
    re.M,
)
_SPEAKER = re.compile(r"<v(?:\.[\w.-]+)? ([^<>]+)>")
_MARKUP = re.compile(r"</?(?:[biucv]|font|lang|ruby|rt)\b[^<>]*>|<[\d:.]+>|\{\\[^{}]*\}")


def extract(document: RawDocument) -> Extract:
    """Join the cues, and cut them into sentences, since one often runs over several cues."""
    starts, times, lines = [], [], []
    length = 0
    for time, line in _spoken_lines(visible_text(document)):
        starts.append(length)
        times.append(time)
        lines.append(line)
        length += len(line) + 1
    if not lines:
        raise Damaged("it has no subtitles with times")
    speech = " ".join(lines)
    blocks = []
    for start, end in sentences.spans(speech):
        blocks.append(ExtractedBlock(speech[start:end], "item", place=times[bisect_right(starts, start) - 1]))
    return Extract(blocks=blocks)


def _spoken_lines(text: str) -> Iterator[tuple[str, str]]:
    """Yield each line with its time. A speaker is named when their turn begins."""
    speaker = previous = ""
    rolls = "<c>" in text  # automatic captions show each line again above the next
    for hours, minutes, seconds, cue in _CUE.findall(text):
        for line in cue.split("\n"):
            words = strip_invisible(html.unescape(_MARKUP.sub("", line))).strip()
            if not words or (words == previous and (rolls or " " in words)):
                continue
            previous = words
            if (voice := _SPEAKER.search(line)) and voice[1] != speaker:
                speaker = voice[1]
                words = f"{speaker}: {words}"
            yield f"{int(hours or 0):02}:{int(minutes):02}:{seconds}", words
