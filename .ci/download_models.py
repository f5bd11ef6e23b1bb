"""Puts the models of models.txt in the hub's cache, where the tests look for them."""

from pathlib import Path

from huggingface_hub import snapshot_download

SETTINGS_AND_VOCABULARIES = ["*.json", "*.jinja", "vocab.txt", "merges.txt"]


def main() -> None:
    for line in Path(__file__).with_name("models.txt").read_text(encoding="utf-8").splitlines():
        if line and not line.startswith("#"):
            name, *files = line.split()
            snapshot_download(name, allow_patterns=SETTINGS_AND_VOCABULARIES + files)


if __name__ == "__main__":
    main()
