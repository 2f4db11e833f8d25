import json
import os
import shutil
import signal
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
import requests

from bot.demo import shop
from bot.demo.deployment import free_port, wait_for
from bot.jobs.perform import FAULT_ATTEMPTS
from bot.signature import signature
from tests import fake_secrets
from tests.postgres import Postgres
from tests.pulls import GOOD_TITLE, open_pull, result, results, said, writes

WAITS = {"test_wait.py": "import time\n\n\ndef test_wait():\n    time.sleep(3)\n    assert time.time()\n"}


def many_secrets(count):
    return {"keys.py": "".join(f'KEY_{seed} = "{fake_secrets.github_token(seed)}"\n' for seed in range(count))}


def test_annotations_arrive_once_each_when_a_batch_fails_after_taking_effect(server, repository_with):
    server.github.fail("PATCH", "/check-runs/", after=True, times=1)
    server.github.fail("POST", "/check-runs$", kind="drop", after=True, times=2)
    pull = open_pull(repository_with(), many_secrets(135))
    wait_for(lambda: results(pull) == ("failure", "success", "success", "failure"))
    wait_for(lambda: (row := server.ledger(pull).pull).checks_revision == row.revision)
    lines = [each["start_line"] for each in pull.checks()["prgate / secops"].annotations]
    assert sorted(lines) == list(range(1, 136))
    assert len(pull.repository.checks.by_id) == 4


def test_the_summary_is_told_from_a_forged_one_and_comes_back_if_deleted(server, repository_with):
    with server.github.fail("POST", r"/issues/\d+/comments$") as outage:
        pull = open_pull(repository_with())
        forged = pull.comment("Mine.\n\n<!-- prgate:summary -->")
        wait_for(lambda: outage.count)
    wait_for(lambda: said(pull, "summary"))
    pull.comments[-1].delete()
    pull.edit(title="stuff")
    wait_for(lambda: said(pull, "summary"))
    assert (forged.edits, len(said(pull, "summary"))) == (0, 1)


@pytest.mark.parametrize("kind", ["primary", "secondary"])
def test_a_rate_limit_is_waited_out_without_a_thread_or_a_request(server, repository_with, kind):
    repository = repository_with()
    server.settle()
    server.github.fail("GET", r"/pulls/\d+$", kind=kind, retry_after=3, times=1)
    pull = open_pull(repository)
    server.settle()
    assert wait_for(lambda: result(pull)) == "success"
    limited, following = [each for each in server.github.requests if repository.full_name + "/pulls/" in each.path][:2]
    assert following.at - limited.at >= 2
    assert any("job postponed" in line and f'"{repository.full_name}"' in line for line in server.log.splitlines())


def test_expired_tokens_are_renewed(server, repository_with):
    pull = open_pull(repository_with())
    server.settle()
    server.github.expire_tokens()
    pull.push({"more.txt": "more"})
    assert wait_for(lambda: result(pull)) == "success"


@pytest.mark.parametrize("damaged", ["objects/**/*", "HEAD", "refs/**/*"])
def test_a_corrupt_git_cache_is_rebuilt(server, repository_with, damaged):
    pull = open_pull(repository_with())
    server.settle()
    for file in (server.folder / f"data/git/{pull.repository.id}.git").glob(damaged):
        if file.is_file():
            file.unlink()
            file.write_bytes(b"damaged")
    pull.push(many_secrets(1))
    wait_for(lambda: results(pull) == ("failure", "success", "success", "failure"))


def test_an_edit_that_cannot_be_read_loses_its_green_and_is_judged_later(server, repository_with):
    pull = open_pull(repository_with())
    server.settle()
    with server.github.fail(git=True):
        pull.edit(title=GOOD_TITLE + " too")
        wait_for(lambda: result(pull) == "failure")
        assert "could not read" in pull.checks()["prgate"].summary
    wait_for(lambda: result(pull) == "success")


def test_a_fault_that_nobody_foresaw_takes_the_green_down_too(deploy):
    server = deploy()
    server.serve()
    pull = open_pull(server.github.create_repository("acme/shop"))
    server.settle()
    shutil.rmtree(server.folder / "data/git")
    (server.folder / "data/git").touch()
    pull.edit(title="stuff")
    wait_for(lambda: result(pull) == "failure")
    assert "FileExistsError" in pull.checks()["prgate"].summary


def test_retries_do_not_multiply_through_a_long_outage(deploy):
    server = deploy(PRGATE_RETRY_SECONDS="0.004", PRGATE_CATCH_UP_SECONDS="0.5")
    server.serve()
    with server.github.fail("POST", "/check-runs$") as outage:
        open_pull(server.github.create_repository("acme/shop"))
        wait_for(lambda: server.log.count('"job": "catch_up"') >= 30)
        with server.database.engine.connect() as connection:
            jobs = "workflow_input i JOIN workflow_status USING (workflow_uuid)"
            query = f"SELECT i.inputs FROM {jobs} WHERE status = 'DELAYED'"
            waiting = connection.exec_driver_sql(query).scalars().all()
    assert outage.count > 20
    assert sum("publish_checks" in each for each in waiting) < 10


def test_a_repository_that_cannot_be_caught_up_with_is_given_up_on_until_the_next_round(deploy):
    server = deploy(PRGATE_RETRY_SECONDS="0.004")
    server.github.create_repository("acme/shop")
    server.github.deliveries.wait()
    server.github.fail("GET", "/issues$", status=404)
    server.serve()
    wait_for(lambda: "job abandoned" in server.log)
    assert server.log.count('"job": "catch_up"') == 2 * FAULT_ATTEMPTS  # each is logged as failed, then as ended


def test_what_happened_while_it_was_down_is_caught_up_with_at_start(deploy):
    server = deploy()
    process = server.serve()
    repository = server.github.create_repository("acme/shop")
    pushed, closed, asked = open_pull(repository), open_pull(repository), open_pull(repository)
    server.settle()
    server.kill(process)
    pushed.push(many_secrets(1))
    closed.close()
    asked.comment("/gate status")
    opened = open_pull(repository)
    server.github.deliveries.wait()
    server.serve()
    wait_for(lambda: (result(pushed), result(opened), closed.labels) == ("failure", "success", []))
    wait_for(lambda: said(asked, "reply"))


def test_polling_does_the_whole_job_with_no_webhook(deploy):
    server = deploy(PRGATE_POLL_SECONDS="0.5")
    server.app.webhook_url = None
    server.serve("--poll")
    pull = open_pull(server.github.create_repository("acme/shop"), title="stuff")
    wait_for(lambda: result(pull) == "failure")
    comment = pull.comment(f"/gate retitle {GOOD_TITLE}")
    wait_for(lambda: result(pull) == "success" and comment.reactions)
    group = pull.enqueue()
    wait_for(lambda: result(group) == "success")
    pull.repository.push("main", {".github/prgate.yml": "format: {body: {headings: [What]}}"})
    wait_for(lambda: result(pull) == result(group) == "failure")


@pytest.mark.needs("bwrap")
@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGTERM], ids=["killed", "drained"])
def test_a_run_in_flight_is_finished_by_the_next_process(deploy, new_database, ending):
    server = deploy(**new_database())
    process = server.serve()
    pull = open_pull(server.github.create_repository("acme/shop", shop.START), WAITS, shop.TITLE, shop.BODY)
    wait_for(lambda: result(pull) == "in_progress")
    if ending == signal.SIGTERM:
        process.terminate()
        assert process.wait(30) == 0
        assert not server.queue.busy_workers()
    server.kill(process)
    server.start("worker")
    wait_for(lambda: result(pull) == "success" and said(pull, "summary"))
    assert len(pull.repository.checks.by_id) == 4


@pytest.mark.parametrize(
    ("job", "path", "title"), [("checks", "/check-runs$", GOOD_TITLE), ("comments", "/comments$", "stuff")]
)
def test_a_worker_that_wakes_after_it_was_taken_over_posts_nothing_more(deploy, postgres, job, path, title):
    server = deploy(PRGATE_DATABASE_URL=postgres.new_database())
    sleeper = server.serve()
    repository = server.github.create_repository("acme/shop")
    server.settle()

    def pause_it(_):
        trap.stop()
        time.sleep(1)  # until its other jobs wait for GitHub too, and so hold no lock
        os.killpg(sleeper.pid, signal.SIGSTOP)
        return False

    trap = server.github.fail("POST", path, when=pause_it)
    pull = open_pull(repository, title=title)
    wait_for(lambda: trap.times == 0)
    server.app.webhook_url = None
    pull.edit(title="other stuff")
    server.start("worker")
    wait_for(lambda: result(pull) == "failure" and said(pull, "rejection") and pull.labels, 120)
    wait_for(lambda: "other stuff" in said(pull, "summary")[0])
    server.settle()
    asked, logged = len(server.github.requests), len(server.log)
    os.killpg(sleeper.pid, signal.SIGCONT)
    wait_for(lambda: f'"job": "publish_{job}"' in server.log[logged:])
    server.settle()
    assert (result(pull), len(said(pull, "rejection"))) == ("failure", 1)
    assert [each for each in writes(server.github, asked) if "/repos/" in each] == []


def refused_and_then_caught_up(server, break_it, mend_it):
    server.serve()
    repository = server.github.create_repository("acme/shop")
    server.settle()
    break_it()
    pull = open_pull(repository)
    server.github.deliveries.wait()
    assert [each.status_code for each in server.github.deliveries.sent if each.event == "pull_request"] == [503]
    assert [requests.get(f"{server.url}/{path}").status_code for path in ("healthz", "readyz")] == [200, 503]
    mend_it()
    assert wait_for(lambda: result(pull), 120) == "success"
    assert requests.get(f"{server.url}/readyz").ok


def test_with_no_database_it_answers_503_and_then_recovers(deploy, postgres):
    with Postgres() as own:
        refused_and_then_caught_up(deploy(PRGATE_DATABASE_URL=own.new_database()), own.stop, own.start)


@pytest.fixture
def small_disk(tmp_path):
    disk = tmp_path / "disk"
    disk.mkdir()
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=200m", "tmpfs", disk], capture_output=True).returncode:
        pytest.skip("needs the right to mount a tmpfs")
    yield disk
    subprocess.run(["umount", "--lazy", disk], check=True)


@pytest.mark.needs("mount")
def test_with_a_full_disk_it_answers_503_and_then_recovers(deploy, small_disk, scanner_cache):
    (small_disk / "scanners").symlink_to(scanner_cache)
    server = deploy(PRGATE_DATA_DIR=str(small_disk))

    def fill():
        with server.database.engine.connect() as connection:  # or the journal's old space would be written over
            connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")
        (small_disk / "filler").write_bytes(bytes(shutil.disk_usage(small_disk).free))

    refused_and_then_caught_up(server, fill, (small_disk / "filler").unlink)


def test_the_operator_gets_signed_news_once_logs_with_ids_and_metrics_on_their_own_port(deploy):
    received = []

    class Listener(BaseHTTPRequestHandler):
        def do_POST(self):
            received.append((self.headers, self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(500 if len(received) == 1 else 204)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Listener) as listener:
        threading.Thread(target=listener.serve_forever, daemon=True).start()
        metrics = free_port()
        url = f"http://127.0.0.1:{listener.server_port}/"
        server = deploy(PRGATE_NOTIFY_URL=url, PRGATE_NOTIFY_SECRET="shared", PRGATE_METRICS_PORT=str(metrics))
        server.serve()
        pull = open_pull(server.github.create_repository("acme/shop"), title="stuff")
        wait_for(lambda: len(received) == 2)
        pull.edit(title=GOOD_TITLE)
        wait_for(lambda: len(received) == 3)
        pull.announce("edited", None)
        server.settle()
        listener.shutdown()
    assert [json.loads(body)["next_action"] for _, body in received] == ["correct", "correct", "done"]
    assert json.loads(received[0][1])["verdicts"][0]["findings"]
    assert all(headers["X-Prgate-Signature-256"] == signature("shared", body) for headers, body in received)
    assert len({headers["X-Prgate-Delivery"] for headers, _ in received}) == 2

    opened = next(each for each in server.github.deliveries.sent if each.action == "opened")
    records = [json.loads(line) for line in server.log.splitlines() if line.startswith("{")]
    assert {"judge", "publish_comments"} <= {
        r["job"] for r in records if (r.get("delivery"), r.get("pull")) == (opened.guid, 1)
    }
    assert (
        'prgate_verdicts_total{gate="format",outcome="approved"} 1' in requests.get(f"http://127.0.0.1:{metrics}").text
    )
    assert "prgate_verdicts" not in requests.get(f"{server.url}/metrics").text


def test_a_burst_loses_nothing_and_its_duplicates_add_nothing(server, repository_with):
    deliveries = server.github.deliveries
    repository = repository_with()
    server.settle()
    deliveries.hold()
    pulls = [open_pull(repository) for _ in range(12)]
    burst, deliveries.held = [each for each in deliveries.held if each.event == "pull_request"], []
    deliveries.release()
    with ThreadPoolExecutor(16) as pool:
        answers = pool.map(lambda it: requests.post(server.app.webhook_url, it.body, headers=it.headers), burst * 3)
        assert {answer.status_code for answer in answers} == {202}
    server.settle()
    assert {result(pull) for pull in pulls} == {"success"}
    judged = [line for line in server.log.splitlines() if '"judge"' in line]
    assert [sum(each.guid in line for line in judged) for each in burst] == [1] * len(pulls)


def test_one_busy_repository_does_not_starve_another(deploy):
    server = deploy(PRGATE_THREADS="2", PRGATE_LANES="2")
    busy, quiet = (server.github.create_repository(f"acme/{name}") for name in ("busy", "quiet"))
    server.github.deliveries.wait()
    server.serve()
    server.settle()
    server.github.deliveries.hold()
    crowd = [open_pull(busy) for _ in range(60)]
    lone = open_pull(quiet)
    server.github.deliveries.release()
    wait_for(lambda: server.ledger(lone))
    assert not all(map(server.ledger, crowd))
