"""What a session hands over: its uploads, and its work."""

from streamlit.testing.v1 import AppTest

from genomil.dashboard import session, settings, worker
from genomil.scoring.options import ScoringOptions
from tests import tumors


def _cut_short_once():
    import streamlit as st

    from genomil.dashboard import uploads

    def take(files):
        tries.append([file.data for file in files])
        if len(tries) == 1:
            st.rerun()
        st.session_state["serial"] = 1

    tries = st.session_state.setdefault("tries", [])
    uploads.uploader("File", f"file.{st.session_state.get('serial')}", take)


def test_an_upload_that_a_rerun_cuts_short_is_handed_over_again_and_then_no_more():
    app = AppTest.from_function(_cut_short_once, default_timeout=300).run()
    app.file_uploader[0].upload("a.txt", b"KRAS G12D").run().run()
    assert app.session_state["tries"] == [[b"KRAS G12D"]] * 2


def test_a_worker_scores_on_the_apps_device_and_the_server_on_its_cpu(monkeypatch):
    def device(cohort, options):
        return options.device

    monkeypatch.setenv(settings.DEVICE, "gpu")
    monkeypatch.setattr(worker, "call", lambda function, *arguments: function(*arguments))
    assert session.score(device, tumors.cohort(), ScoringOptions()) == "cpu"
    monkeypatch.setattr(session, "_SHORT", 0)
    assert session.score(device, tumors.cohort(), ScoringOptions()) == "gpu"
