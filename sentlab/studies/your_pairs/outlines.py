"""The sizes of lesson 09 under quick, laptop and paper, and its sections."""

from sentlab.core.outline import Outline, Size
from sentlab.data.models import TINY
from sentlab.workbench import STUDENT, TEACHER

READING = {  # the flags of `sentlab improve` that settle a doubt about a file
    "text_a": "the column of the first texts or questions: its name, or its number from 1",
    "text_b": "the column of the second texts or answers",
    "label": "the column of the labels, or none if every pair is a match",
    "scale": "of the labels, such as 0-5",
    "labels": "what label words mean, such as bad=0,good=1",
    "sheet": "of a workbook",
    "header": "the number of the header's row, or none",
    "encoding": "of a text file, such as cp1252",
    "group": "a column, such as the topic, each of whose values stays on one side of the split",
    "query_prompt": "a text to put before each first text, if the model wants one",
    "document_prompt": "the same for each second text",
}
ANSWERS = ["answers-baselines", "answers"]
LESSONS = {
    "09_your_pairs": Outline(
        {
            "pairs": Size("your file", "", "", ""),
            "save_to": Size("the folder for the model and its report", "", "", ""),
            "model": Size("the encoder to improve", TINY, STUDENT, STUDENT),
            "teacher": Size(
                "a cross-encoder; your own file gets one only if you name it", TINY, TEACHER, TEACHER
            ),
            "train_on_all": Size("after a gain, also train a model on all the pairs", False, False, False),
            **{name: Size(meaning, "", "", "") for name, meaning in READING.items()},
            "seeds": Size("training runs for each arm of the experiments", 1, 3, 10),
            "rows": Size("of each public set", 160, 2_000, 2_000),
        },
        main={"answers": ANSWERS, "gold": ["gold-baselines", "gold"]},
        others={"silver": [*ANSWERS, "silver"]},
    )
}
