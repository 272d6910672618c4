import importlib
import sys
import time

import pytest

from whp.check.limits import alarm
from whp.check.session import OutOfTime


@pytest.mark.skipif(sys.platform == "win32", reason="it has no alarm")
def test_the_alarm_waits_for_an_import_to_end(tmp_path, monkeypatch):
    (tmp_path / "slow_to_load.py").write_text("import time\ntime.sleep(0.1)\nis_whole = True\n")
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(OutOfTime), alarm(0.01):
        importlib.import_module("slow_to_load")
        time.sleep(30)
    assert sys.modules.pop("slow_to_load").is_whole
