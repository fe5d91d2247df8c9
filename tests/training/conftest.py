from contextlib import contextmanager

import pytest


class Stopped(Exception):
    pass


@pytest.fixture
def stop_after_first_epoch(monkeypatch):
    from causal_tagger.training.module import TaggerModule

    original = TaggerModule.on_train_epoch_start

    def start_or_stop(module):
        if module.current_epoch == 1:
            raise Stopped
        original(module)

    @contextmanager
    def stopping():
        with monkeypatch.context() as patch, pytest.raises(Stopped):
            patch.setattr(TaggerModule, "on_train_epoch_start", start_or_stop)
            yield

    return stopping
