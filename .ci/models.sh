# Provides what the tests on published models need. Sourced by .ci/run, after tools.sh.
# shellcheck shell=bash

# provide_models FOLDER
# Unless WEFT_PYTHON names a Python with requirements.txt, installs one in FOLDER. Then downloads models.txt.
provide_models() {
  local folder=$1
  if [[ -z ${WEFT_PYTHON:-} ]]; then
    # PyPI's PyTorch for Linux would bring gigabytes of CUDA libraries.
    install_from_conda "$folder" python=3.13 pip pytorch-cpu=2.14
    export WEFT_PYTHON=$folder/bin/python
    "$WEFT_PYTHON" -m pip install --quiet --root-user-action ignore --requirement .ci/requirements.txt
  fi
  HF_HUB_DISABLE_PROGRESS_BARS=1 "$WEFT_PYTHON" .ci/download_models.py
}

# provide_speech_models FOLDER
# Makes the models of SpeechModelsTest in FOLDER, in an environment that borrows the PyTorch of WEFT_PYTHON.
provide_speech_models() {
  export WEFT_SPEECH=$1
  if [[ ! -f $WEFT_SPEECH/clip.npz ]]; then
    local python=$WEFT_SPEECH/python/bin/python
    "$WEFT_PYTHON" -m venv --system-site-packages "$WEFT_SPEECH/python"
    "$python" -m pip install --quiet --requirement .ci/speech-requirements.txt
    "$python" -m pip install --quiet --no-deps silero-vad==6.3
    HF_HUB_DISABLE_PROGRESS_BARS=1 "$python" tests/fixtures/speech_models.py "$WEFT_SPEECH"
  fi
}
