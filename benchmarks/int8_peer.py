"""sentence-transformers' int8 backends, for speed.py. Runs in an environment that has them, without sentlab.

Reads "BACKEND BATCH_SIZE" lines, encodes, and answers each with the file that holds the vectors.
"""

import json
import os
import sys
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import sentence_transformers as st
import torch


def quantised(model: str, backend: str, folder: Path) -> Any:
    """As the library's guide to speeding up inference has it."""
    exported = st.SentenceTransformer(model, backend=backend, device="cpu")
    exported.save(str(folder))
    if backend == "onnx":
        vnni = torch.cpu._is_vnni_supported()
        kind = (
            "avx512_vnni" if vnni else "avx2" if "AVX" in torch.backends.cpu.get_cpu_capability() else "arm64"
        )
        st.export_dynamic_quantized_onnx_model(exported, kind, str(folder), file_suffix="qint8")
    else:
        calibration = {"dataset_config_name": "default", "dataset_split": "train", "column_name": "text"}
        st.export_static_quantized_openvino_model(
            exported, None, str(folder), dataset_name=str(folder.with_name("texts")), **calibration
        )
    file = next(path for path in folder.rglob("*qint8*") if path.suffix in (".onnx", ".xml"))
    options = {"file_name": file.relative_to(folder).as_posix()}
    return st.SentenceTransformer(str(folder), backend=backend, device="cpu", model_kwargs=options)


def main() -> None:
    os.environ["CI"] = "true"  # which turns OpenVINO's telemetry off
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # the exporters print
    model, scratch = sys.argv[1], Path(sys.argv[2])
    texts = json.loads((scratch / "texts.json").read_text())
    (scratch / "texts").mkdir()
    (scratch / "texts" / "train.jsonl").write_text(
        "\n".join(json.dumps({"text": t}) for t in texts["calibration"])
    )
    models = {name: quantised(model, name.lower(), scratch / name) for name in ("ONNX", "OpenVINO")}
    torch.set_num_threads(1)  # it only pools, and its idle threads would slow the runtimes' own
    for line in sys.stdin:
        answer: Any = {name: version(name) for name in ("sentence-transformers", "onnxruntime", "openvino")}
        if line.strip() != "versions":
            backend, size = line.split()
            np.save(
                answer := str(scratch / "vectors.npy"),
                models[backend].encode(texts["timed"], batch_size=int(size)),
            )
        print(json.dumps(answer), file=answers, flush=True)


if __name__ == "__main__":
    main()
