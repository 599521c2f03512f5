"""Writes timm's ResNet-50 as an ONNX file, to benchmark on a heavier model. It downloads 100 MB from Hugging Face.

Use the file with `--preprocess imagenet --fit crop-margin`.
"""

import sys

import onnx
import safetensors.numpy

from counterlens.core.models.mobilenet import Builder

BLOCKS = (3, 4, 6, 3)


class ResNet(Builder):
    def features(self) -> str:
        x = self.add(
            "MaxPool", self._layer("image", "", 1, stride=2), kernel_shape=[3, 3], strides=[2, 2], pads=[1] * 4
        )
        for stage, blocks in enumerate(BLOCKS, start=1):
            for block in range(blocks):
                name, stride = f"layer{stage}.{block}.", 2 if stage > 1 and block == 0 else 1
                y = self._layer(self._layer(x, name, 1), name, 2, stride=stride)
                y = self.convolve(y, f"{name}conv3", f"{name}bn3", linear=True)
                if block == 0:
                    x = self.convolve(x, f"{name}downsample.0", f"{name}downsample.1", stride=stride, linear=True)
                x = self.add("Relu", self.add("Add", x, y))
        return x

    def _layer(self, x: str, block: str, number: int, stride: int = 1) -> str:
        return self.add(
            "Relu", self.convolve(x, f"{block}conv{number}", f"{block}bn{number}", stride=stride, linear=True)
        )


if __name__ == "__main__":
    from huggingface_hub import hf_hub_download

    weights = safetensors.numpy.load_file(hf_hub_download("timm/resnet50.a1_in1k", "model.safetensors"))
    onnx.save(ResNet(weights).model(head="fc"), sys.argv[1])
