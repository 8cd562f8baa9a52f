"""A sentence model on onnxruntime."""

import json
import os
from collections.abc import Sequence

import numpy as np

from agent.routing.embedders.files import find_files
from agent.routing.lexical import Scores

_MAX_TOKENS = 128


class LocalModel:
    def __init__(self, name: str):
        files = find_files(name)
        # Its builds report to Microsoft unless this is set before the import.
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
        import onnxruntime
        from tokenizers import Tokenizer, Truncation

        tokenizer = Tokenizer.from_file(files.tokenizer)
        tokenizer.padding, tokenizer.truncation = None, Truncation(_MAX_TOKENS)
        self._tokenizer = tokenizer.compile()
        options = onnxruntime.SessionOptions()
        # It runs on the caller's thread. A pool of its own would spin between messages.
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = 3
        self._session = onnxruntime.InferenceSession(
            files.weights, options, ["CPUExecutionProvider"]
        )
        self._inputs = [node.name for node in self._session.get_inputs()]
        outputs = [node.name for node in self._session.get_outputs()]
        self._output = "sentence_embedding" if "sentence_embedding" in outputs else outputs[0]
        pooling = json.loads(files.pooling.read_bytes()) if files.pooling else {}
        self._first_token_only = bool(pooling.get("pooling_mode_cls_token"))
        stat = files.weights.stat()
        self.identity = f"{files.weights}:{stat.st_size}:{stat.st_mtime_ns}"

    def embed(self, texts: Sequence[str], *, patient: bool) -> Scores:
        # One at a time: a batch is no faster on one thread, and changes quantised results.
        return np.array([self._embed(text) for text in texts], np.float32)

    def _embed(self, text: str) -> Scores:
        ids = np.array([self._tokenizer.encode(text).ids], np.int64)
        given = {"input_ids": ids, "attention_mask": np.ones_like(ids)}
        inputs = {name: given.get(name, ids * 0) for name in self._inputs}
        output: Scores = self._session.run([self._output], inputs)[0][0]
        if output.ndim > 1:
            output = output[0] if self._first_token_only else output.sum(axis=0)
        return output
