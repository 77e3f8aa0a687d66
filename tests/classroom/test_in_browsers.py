"""A whole game in Chromium, with a teacher and five phones, on a network that fails."""

import io
import json
import re
from contextlib import ExitStack
from pathlib import Path

import pandas as pd
import pytest
from playwright.sync_api import expect

from dashboard.relay import Relay

NAMES = ["Ada", "Ben", "Cy", "<b>Di</b>", "Zoë"]
NO_STORAGE = "Object.defineProperty(window, 'localStorage', { get() { throw new Error('denied'); } })"
# All that a phone may be told before the jar is revealed.
FIELDS = {
    "phase",
    "name",
    "name_characters",
    "rules",
    "question",
    "round",
    "rounds",
    "turn",
    "talk",
    "misleads",
}
FIELDS |= {"heard", "records", "credence", "answer", "seconds_left"}


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def sees(page, text):
    expect(page.get_by_text(text).locator("visible=true").first).to_be_visible()


def credence_of(player, round):
    """No two are alike."""
    return 11 + 15 * player + round


class Phone:
    def __init__(self, context, network, path):
        self.network, self.received, self.page = network, [], context.new_page()
        self.page.on("websocket", lambda socket: socket.on("framereceived", self._keep))
        self.downloaded = self.page.goto(network.url + path).body()

    def _keep(self, frame):
        self.received.append(json.loads(frame))

    def choose(self, round, percent):
        sees(self.page, f"Round {round} of 4")
        self.page.get_by_label("Your credence in blue").fill(str(percent))
        if round < 4:
            self.page.get_by_label("Blue" if percent > 50 else "Orange", exact=True).check()
        self.page.wait_for_timeout(450)  # A tap that comes sooner is taken to be for the round before.
        self.page.get_by_role("button", name="Send").dblclick()

    def answer(self, round, percent):
        self.choose(round, percent)
        sees(self.page, "Sent ✓")


@pytest.mark.slow
def test_a_whole_game_through_a_reload_a_dropped_connection_and_a_restart(browser, serve):
    faults = []
    with ExitStack() as stack, ExitStack() as first_server:

        def new_context(width, height):
            context = stack.enter_context(browser.new_context(viewport={"width": width, "height": height}))
            context.set_default_timeout(60_000)
            context.on("weberror", lambda error: faults.append(str(error.error)))
            return context

        def answer(round, players=range(5)):
            for player in players:
                phones[player].answer(round, credence_of(player, round))

        url = first_server.enter_context(serve("lagado"))
        networks = [stack.enter_context(Relay(url)) for _ in range(6)]
        teacher = new_context(1280, 720).new_page()
        teacher.goto(networks[5].url)
        press(teacher, "Class")
        teacher.get_by_label("Rounds").select_option(label="4")
        teacher.get_by_label("Seats that mislead").select_option(label="1")
        press(teacher, "Open the room")
        sees(teacher, "Only this machine can join")
        path = teacher.locator(".invitation a").get_attribute("href").removeprefix(networks[5].url)

        contexts = [new_context(360, 640) for _ in NAMES]
        contexts[0].add_init_script(NO_STORAGE)
        phones = [Phone(context, network, path) for context, network in zip(contexts, networks, strict=False)]
        assert len(phones[0].downloaded) < 100_000
        lost = contexts[1].new_page()
        assert lost.goto(f"{url}/join/AAAAA").status == 404
        sees(lost, "There is no room with that code")
        lost.close()

        def join(player):
            phones[player].page.get_by_label("Nickname").fill(NAMES[player])
            phones[player].page.get_by_role("button", name="Join").dblclick()
            sees(teacher, NAMES[player])

        for player in range(4):
            join(player)
        sees(teacher, "4 joined")
        press(teacher, "Start")
        join(4)  # late, into an agent's seat
        answer(1)
        sees(teacher, "5 of 5")
        teacher.get_by_role("button", name="Next round").dblclick()

        # Reloads, with and without storage, and a second scan.
        answer(2, range(3))
        teacher.reload()
        sees(teacher, "3 of 5")
        phones[0].page.reload()
        sees(phones[0].page, "Sent ✓")
        phones[1].page.goto(networks[1].url + path.lower())
        sees(phones[1].page, "Sent ✓")

        # An address with her token may be hers in another browser, or one that she sent to a friend.
        elsewhere = new_context(360, 640)
        elsewhere.add_init_script(NO_STORAGE)
        for choice, then in (("No, join as someone else", "Nickname"), ("Yes, back to my seat", "Sent ✓")):
            with elsewhere.new_page() as page:
                page.goto(phones[0].page.url)
                sees(page, "Are you Ada?")
                expect(page.get_by_role("table")).to_be_hidden()
                press(page, choice)
                sees(page, then)
                page.reload()
                sees(page, then)
        with contexts[2].new_page() as page:
            page.goto(f"{networks[2].url}{path}#{phones[0].page.url.partition('#')[2]}")
            expect(page.locator("#who")).to_have_text("Cy")

        # She sends while her network is down.
        networks[3].cut()
        sees(phones[3].page, "Reconnecting")
        phones[3].choose(2, credence_of(3, 2))
        networks[3].join(url)
        answer(2, [4])
        sees(teacher, "5 of 5")
        press(teacher, "Next round")

        answer(3, range(2))
        sees(teacher, "2 of 5")
        for network in networks:
            network.cut()
        first_server.close()
        url = stack.enter_context(serve("lagado"))
        with teacher.expect_event("load"):
            for network in networks:
                network.join(url)
        sees(teacher, "Round 3 of 4")
        sees(teacher, "2 of 5")  # Their phones have sent those answers again.
        answer(3, range(2, 5))
        assert teacher.locator("figure").count() == 0
        press(teacher, "Next round")
        answer(4)
        before_the_reveal = [list(phone.received) for phone in phones]
        press(teacher, "Reveal the jar")

        jar = teacher.get_by_text("The jar was mostly").inner_text()
        for phone in phones:
            sees(phone.page, jar)
            sees(phone.page, "Your score")
        sees(teacher, "80% of model games")
        press(teacher, "Back")
        sees(teacher, "Round 3")
        press(teacher, "Present class-truth")
        expect(teacher.locator("figure")).to_have_count(1)
        teacher.keyboard.press("Escape")

        def download(name):
            with teacher.expect_download() as file:
                press(teacher, f"Download {name}")
            return Path(file.value.path()).read_text(encoding="utf-8-sig")

        answers = pd.read_csv(io.StringIO(download("answers.csv")))
        by_seat = answers.query("player == 'student'").groupby("participant").credence.agg(list)
        assert sorted(by_seat) == [
            [credence_of(player, at) / 100 for at in range(1, 5)] for player in range(5)
        ]
        reports = pd.read_csv(io.StringIO(download("reports.csv")))

        press(teacher, "Another question")
        sees(phones[0].page, "Round 1 of 4")
        press(teacher, "Close the room")
        teacher.get_by_role("button", name="Really close the room?").press("Enter")
        sees(phones[0].page, "The room is closed")
        seed = re.search(r"seed = (\d+)", download("scenario.toml"))[1]
        teacher.close()

    assert faults == []
    for player, (phone, frames) in enumerate(zip(phones, before_the_reveal, strict=True)):
        everything = json.dumps(phone.received, ensure_ascii=False)
        assert seed not in everything + phone.downloaded.decode()
        assert [name for name in NAMES if f'"{name}"' in everything] == [NAMES[player]]
        own = [credence_of(player, round) / 100 for round in range(1, 5)]
        seat = next(seat for seat, credences in by_seat.items() if credences == own)
        hers = reports[reports.participant == seat].groupby("step").report.agg(list).tolist()
        assert {frame["round"] for frame in frames if "round" in frame} == {1, 2, 3, 4}
        for frame in frames:
            assert frame.keys() <= FIELDS and not frame.get("records")
            assert frame.get("heard", []) == hers[: frame.get("round", 0)]
            assert {frame.get("credence", 0.5), (frame.get("answer") or {}).get("credence", 0.5)} <= {
                0.5,
                *own,
            }


@pytest.mark.slow
def test_a_restart_reopens_the_room_after_its_last_round_while_the_teacher_is_in_another_view(browser, serve):
    with ExitStack() as stack, ExitStack() as first_server:
        network = stack.enter_context(Relay(first_server.enter_context(serve("lagado"))))
        teacher, phone = (stack.enter_context(browser.new_context()).new_page() for _ in range(2))
        teacher.goto(network.url)
        press(teacher, "Class")
        teacher.get_by_label("Rounds").select_option(label="2")
        press(teacher, "Open the room")
        phone.goto(teacher.locator(".invitation a").get_attribute("href"))
        phone.get_by_label("Nickname").fill("Ada")
        press(phone, "Join")
        sees(teacher, "1 joined")
        press(teacher, "Start")
        press(teacher, "Next round")
        sees(teacher, "Round 2 of 2")
        teacher.get_by_label("Timer").select_option(label="15 seconds")
        press(teacher, "Society")
        sees(teacher, "Lessons")
        room_copy = "sessionStorage.getItem('lagado-room')"
        teacher.wait_for_timeout(1000)  # for the copy that has the timer
        before = teacher.evaluate(room_copy)
        sees(phone, "Your score")
        teacher.wait_for_function(f"(before) => {room_copy} !== before", arg=before)

        network.cut()
        first_server.close()
        url = stack.enter_context(serve("lagado"))
        with teacher.expect_event("load"):
            network.join(url)
        sees(teacher, "Lessons")
        phone.reload()
        expect(phone.locator("#who")).to_have_text("Ada")
        assert phone.locator("#title").inner_text() == "The jar is revealed"  # at once, and not by the timer
        press(teacher, "Class")
        press(teacher, "Another question")
        sees(phone, "Round 1 of 2")
