"""The HTML report, in real browsers."""

import json
import re
import unittest

from browser import CHROMIUM, Browser
from firefox import FIREFOX, Firefox
from result_files import ReportCase, change, comparison, entry, failed, metric, skipped, warned

HOSTILE = "</script><b><!--<script>\"'&amp;<img src=x>"
SHOWN_NAMES = "tbody:not([hidden]) tr:first-child td:first-child"
SHOWN_ITEMS = ".note:not([hidden]) li"
LABELS = ".label span"
PHONE = 390


def sampled(name, bins):
    return entry(name, mode="sample", primaryMetric=metric([], rawDataHistogram=[[bins]]))


def warning(kind="not-steady", seen="drifts"):
    return {"warnings": [{"id": kind, "message": f"{seen}\nAdvice."}]}


def held(name, score, baseline, **extras):
    run = {"benchmark": baseline, "params": {}, "mode": "avgt", "threads": 1}
    ratio = {"baseline": run, "value": score / 100, "confidence": [score / 101, score / 99]}
    return entry(name, [[score]], extras={"ratio": ratio, **extras})


def commit(number):
    return {"commit": f"c0ffee{number:02}" + "0" * 32, "subject": f"Change number {number}"}


def row_of(name, fraction, **more):
    known = change(name, "slower", fraction, **more)
    return {key: known[key] for key in ("benchmark", "params", "mode", "threads", "change", "changeConfidence")}


def history(**changes):
    def value(point, fraction, before):
        step = {"step": row_of("", fraction - before)} if fraction - before > 0.1 else {}
        return {**row_of("", fraction), "point": point, "score": 4e7 * (1 + fraction), "verdict": "same", **step}

    def series(name, fractions):
        values = [value(i, each, fractions[max(0, i - 1)]) for i, each in enumerate(fractions)]
        return {**row_of(name, 0), "scoreUnit": "ns/op", "values": values}

    points = [commit(i) for i in range(max(map(len, changes.values())))]
    return comparison(history={"points": points, "series": [series(*each) for each in changes.items()]})


def bisection():
    culprits = [{**commit(i), "since": commit(0)["commit"], **row_of(name, 0.1)} for i, name in ((1, "xa"), (2, "xb"))]
    return comparison(change("xa", "slower", 0.1), change("xb", "slower", 0.2), culprits=culprits)


def explained(name="sum", verdict="slower", fraction=2.1, **more):
    """The time of parse_number itself has shrunk, and that of the library which it now calls has grown."""
    function = {"name": "words::parse_number", "file": "source/text/words.cpp", "line": 9, "callee": "strtoul"}
    calls = ("sum", 0, 100, 310), ("words::parse_number", 1, 80, 290), ("strtoul", 2, 0, 280)
    explanation = {
        "sentence": "does 3.2 times the instructions",
        "functions": [{**function, "change": fraction, "baseNs": 80, "newNs": 290}],
        "calls": [dict(zip(("name", "depth", "baseNs", "newNs"), call)) for call in calls],
    }
    interval = [fraction - 0.1, fraction + 0.2]
    return change(name, verdict, fraction, changeConfidence=interval, explanation=explanation, **more)


# For each place that has the text: whether it is shown, in the viewport, and not covered or cut off.
IN_VIEW = """(wanted => {
  const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT), places = [];
  while (walker.nextNode()) {
    const node = walker.currentNode, start = node.data.indexOf(wanted), range = document.createRange();
    if (start < 0 || !node.parentNode.checkVisibility()) continue;
    range.setStart(node, start);
    range.setEnd(node, start + wanted.length);
    const isSeen = (x, box) => document.elementFromPoint(x, box.top + box.height / 2) === node.parentNode;
    places.push([...range.getClientRects()].every(box => isSeen(box.left + 1, box) && isSeen(box.right - 1, box)));
  }
  return places;
})"""


class Checks:
    """What holds in every browser."""

    def open(self, content, width=1200, height=900, unfold=True):
        self.render("html", content)
        self.browser.open(self.folder / "out.html", width, height)
        if unfold:
            self.browser.each("#rest", "node.open = true")
            self.browser.wait_for_frame()
        self.assertEqual(len(self.browser.each("output")), 1)
        self.assert_clean()

    def assert_clean(self):
        """Only Chromium tells."""

    def numbers(self, selector, attribute):
        return [float(text) for text in self.browser.each(selector, f"node.getAttribute('{attribute}')")]

    def boxes(self, selector):
        return self.browser.each(selector, "node.getBoundingClientRect().toJSON()")

    def in_view(self, text):
        return self.browser.evaluate(f"{IN_VIEW}({json.dumps(text)})")

    def sort_by(self, heading):
        self.browser.each("th", f"node.textContent === '{heading}' && node.firstChild.click()")

    def filter_by(self, words):
        self.browser.each("input", "node.value = ''")
        self.browser.type("input", words)

    def test_names_stay_text(self):
        extras = {
            "version": HOSTILE,
            "tags": {HOSTILE: HOSTILE},
            "label": HOSTILE,
            "profiles": [{"profiler": HOSTILE, "report": HOSTILE}],
            "warnings": [{"id": HOSTILE, "message": f"{HOSTILE}\n{HOSTILE}"}],
        }
        run = [entry(HOSTILE, unit=HOSTILE, params={HOSTILE: size}, extras=extras) for size in ("1", "2", HOSTILE)]
        slower = explained(HOSTILE, note=HOSTILE, scoreUnit=HOSTILE, **warning(HOSTILE, HOSTILE))
        slower["explanation"]["functions"][0].update(name=HOSTILE, file=HOSTILE)
        broken = change(HOSTILE, "failed", 0, note=HOSTILE, failedSide=HOSTILE)
        compared = comparison(slower, broken, new={"source": HOSTILE}, **warning("weaker-check", HOSTILE))
        for content in [*run, failed(HOSTILE, HOSTILE)], compared, history(**{HOSTILE: [0, 0.5]}):
            self.open(content)
            self.assertEqual(self.browser.each("b, img"), [])
            self.assertEqual(set(self.browser.each(SHOWN_NAMES)), {HOSTILE})
            self.assertTrue(self.browser.each("figcaption")[-1].startswith(HOSTILE))

    def test_bars_and_whiskers_are_to_scale(self):
        self.open([entry("S.a", [[99.9, 100, 100.1]]), entry("S.b", [[300]])])
        short, long = self.numbers(".bar", "width")
        self.assertAlmostEqual(long / short, 3)
        (whisker,) = self.browser.each(".bars .whisker", "node.getBBox().width")
        self.assertAlmostEqual(whisker / short, 2 * 1.8244 / 100, places=3)

    def test_a_family_has_one_card_and_one_axis(self):
        self.open([entry(f"crc/v{i // 9}/{i % 9 + 1}", [[i + 1]]) for i in range(90)])
        self.assertEqual(self.browser.each(".bars figcaption span"), ["crc"])
        self.browser.each(".more-rows", "node.click()")
        widths = self.numbers(".bar", "width")
        self.assertEqual([round(width / widths[0], 3) for width in widths], list(range(1, 91)))
        # Ten curves need two cards.
        first, second = self.browser.each(".scaling svg", "[...node.querySelectorAll('text')].map(t => t.outerHTML)")
        self.assertEqual(first, second)

    def test_scores_far_apart_are_points_on_a_log_axis(self):
        self.open([entry(f"S.{name}", [[score]]) for name, score in (("a", 47.5), ("b", 47500), ("c", 47519484))])
        self.assertEqual(self.browser.each(".bar"), [])
        first, second, third = self.numbers(".bars .dot", "cx")
        self.assertAlmostEqual((third - first) / (second - first), 2, places=3)
        self.assertEqual(self.browser.each(".value"), ["47.5 ns", "47.5 µs", "47.5 ms"])
        self.assertLess({"1 µs", "1 ms"}, set(self.browser.each(".bars .tick")))
        self.assertIn("log axis", self.browser.each(".bars figcaption")[0])

    def test_an_interval_that_leaves_the_axis_ends_in_an_arrowhead(self):
        wild = [[1, 100, 200]]
        wide = change("a", "unresolved", 0.01, changeConfidence=[-0.01, 5])
        drifting = history(a=[0, 0.01])
        drifting["history"]["series"][0]["values"][1]["changeConfidence"] = [0, "+INF"]
        for content, arrowheads in (
            ([entry("BM_a/1", wild), entry("BM_a/8", [[100, 100, 100]])], {".bars": 2, ".scaling": 2}),
            ([entry("a", [[99, 100, 101]])], {".bars": 0}),
            (comparison(wide, change("b", "same", 0)), {".changes": 1}),
            (drifting, {".history": 1}),
        ):
            self.open(content)
            for card, count in arrowheads.items():
                self.assertEqual(len(self.browser.each(f"{card} .cut")), count, card)
                self.assertEqual("arrowhead" in self.browser.each(card)[0], count > 0)

    def test_long_names_keep_what_differs(self):
        start, end = "Map<std::basic_string<char, traits>, allocator<", ">, some_hash_function, some_equality>"
        commands = ["gzip -9 data/a.txt", "./zstd --long=27 data/a.txt", "/usr/bin/xz " + "--very-long-option " * 9]
        for names, kept in ([f"BM_Find<{start}{x}{end}" for x in ("int", "long")], ["<int>", "<long>"]), (commands,) * 2:
            for content in [entry(name) for name in names], comparison(*(change(name, "same", 0) for name in names)):
                self.open(content, PHONE)
                labels = self.browser.each(LABELS)
                self.assertEqual([sum(part in label for label in labels) for part in kept], [1] * len(kept), labels)
                self.assertEqual(len(self.browser.each(".bars, .changes")), 1)
                self.assertFalse(any(self.browser.each(".label", "node.scrollWidth > node.clientWidth")))

    def test_commands_share_one_chart_whatever_their_names(self):
        plugin = {"path": "any", "compiler": "whole command"}
        self.open([entry(name, extras={"plugin": plugin}) for name in ("old/sort", "new/sort", "sort.sh")])
        self.assertCountEqual(self.browser.each(LABELS), ["old/sort", "new/sort", "sort.sh"])
        self.assertEqual(len(self.browser.each(".bars")), 1)

    def test_a_bar_with_a_warning_is_hollow_and_names_it(self):
        self.open([entry("BM_a/1", [[1]], extras=warning("at-baseline")), entry("BM_a/2", [[50]])])
        self.assertEqual(self.browser.each(".bar", "getComputedStyle(node).fill === 'none'"), [True, False])
        self.assertEqual(["at-baseline" in text for text in self.browser.each(".value")], [True, False])
        self.assertEqual(self.browser.each(".scaling circle", "node.classList.contains('warned')"), [True, False])

    def test_a_numeric_parameter_gives_a_curve_on_log_axes(self):
        sizes = 1, 1000, 10
        by_parameter = [entry("S.a", [[5 * n]], params={"n": str(n), "kind": "x"}) for n in sizes]
        by_name = [entry(f"BM_a/n:{n}/real_time", [[5 * n]]) for n in sizes]
        for content in by_parameter, by_name:
            self.open(content)
            self.assertRegex(self.browser.each(".scaling figcaption span")[0], " by n$")
            for axis in "cx", "cy":
                first, second, third = self.numbers(".scaling circle", axis)
                self.assertAlmostEqual((third - first) / (second - first), 3)

    def test_a_curve_keeps_an_argument_of_zero(self):
        for sizes in (0, 1, 2), (0, 8, 4096):
            self.open([entry(f"BM_a/{n}", [[5 + n]]) for n in sizes])
            first, second, third = self.numbers(".scaling circle", "cx")
            self.assertAlmostEqual((third - first) / (second - first), 2)

    def test_ratios_share_a_card_on_which_twice_is_as_far_as_half(self):
        rows = [held("BM_flat/8", 50, "BM_std/8"), held("BM_tree/8", 200, "BM_std/8")]
        self.open([*rows, held("BM_std/8", 100, "BM_std/8", **warning())])
        self.assertEqual(self.browser.each(".ratios .value span"), ["2.0× faster", "baseline", "2.0× slower"])
        fast, middle, slow = self.numbers(".ratios .dot", "cx")
        self.assertAlmostEqual(middle - fast, slow - middle)
        self.assertEqual(len(self.browser.each(".bars")), 1)
        self.assertIn("baseline: not-steady", self.browser.each(".ratios .value")[0])

    def test_each_fork_has_a_trace_with_its_warmup_shaded(self):
        self.open([entry("a", extras={"warmupScores": [[45, 40, 35]] * 3})])
        self.assertEqual(len(self.browser.each(".trace polyline")), 3)
        edge = self.numbers(".trace .shade", "x")[0] + self.numbers(".trace .shade", "width")[0]
        self.assertEqual([x < edge for x in self.numbers(".trace circle", "cx")], ([True] * 3 + [False] * 2) * 3)

    def test_a_spike_does_not_flatten_the_forks(self):
        scores = [[10, 10], [30, 30], [50, 50]]
        for forks, warmup, arrowheads in (scores, [9000, 12], 3), ([*scores, [10, 9000]], [], 0):
            self.open([entry("a", forks, extras={"warmupScores": [warmup] * 3})])
            heights = dict(self.browser.each(".trace circle", "[node.textContent, node.cy.baseVal.value]"))
            self.assertGreater(heights["fork 1: 10 ns"] - heights["fork 3: 50 ns"], 35)
            self.assertEqual([text[-4:] for text in self.browser.each(".trace .cut")], ["9 µs"] * arrowheads)

    def test_latency_shows_every_percentile_of_the_table_and_marks_those_with_few_samples(self):
        self.open([sampled("a", [[10, 30], [20, 19], [900, 1]])])
        points = self.browser.each(".latency circle", "[node.textContent, node.classList.contains('warned')]")
        self.assertEqual(len(points), 10)
        solid = [text for text, is_hollow in points if not is_hollow]
        self.assertEqual(solid, [f"a: {y} ns" for y in (10, 10, 20, 20, 900)])
        self.assertIn(["a: 900 ns\nfew samples", True], points)

    def test_no_line_passes_through_a_value_that_is_missing(self):
        gap = history(a=[0, 0, 0, 0.5, 0.5])
        del gap["history"]["series"][0]["values"][2]
        curve = [entry(f"BM_a/{n}", [[n]]) for n in (1, 2, 4, 5)] + [failed("BM_a/3", "crashed")]
        for content, card in (gap, ".history"), (curve, ".scaling"):
            self.open(content)
            self.assertEqual(self.browser.each(f"{card} polyline", "node.points.length"), [2, 2])

    def test_an_axis_has_each_label_that_has_room(self):
        self.open([entry(f"BM_a/{n}", [[n]]) for n in (1, 10, 100, 1000, 10000, 11000)])
        labels = self.browser.each(".scaling .tick")
        self.assertLess({"1", "10", "100", "1000", "11000"}, set(labels))
        self.assertNotIn("10000", labels)

    def test_a_figure_that_is_a_rate_is_better_when_higher(self):
        self.open([entry("read", unit="MB/s"), entry("write", unit="micros/op")])
        self.assertEqual(self.browser.each(".bars small"), ["avgt; higher is better", "avgt; lower is better"])
        self.open(comparison(change("read", "slower", 0.25, scoreUnit="MB/s", newScore=80)), unfold=False)
        self.assertEqual(self.in_view("100 MB/s → 80.0 MB/s"), [True])

    def test_the_first_screen_has_the_change_its_interval_and_the_line(self):
        others = [change(f"b{i}", "same", 0, **warning()) for i in range(30)]
        for size in (1280, 800), (PHONE, 700):
            self.open(comparison(explained(note="accepted: a security fix"), *others), *size, unfold=False)
            for text in "3.1× slower [3.0×, 3.3×]", "words::parse_number", "words.cpp:9", "accepted: a security fix":
                self.assertEqual(self.in_view(text), [True], text)
            self.open(comparison(explained(verdict="faster", fraction=-0.3), *others), *size, unfold=False)
            self.assertTrue(self.in_view("-30.0% faster [-40.0%, -10.0%]")[0])

    def test_a_comparison_is_read_in_one_order(self):
        rows = [
            change("broken", "failed", 0, note="SIGSEGV", failedSide="new"),
            explained(**warning("memory", "48% more bytes")),
            change("hash", "slower", 0.1),
            change("open", "unresolved", 0.9, note="too few pairs"),
            change("near", "unresolved", 0.01, note="leans same"),
            change("over", "same", 0, **warning("limit-exceeded", "above 5 ns")),
            change("absent", "skipped", 0, note="no AVX512"),
        ]
        warnings = [{"id": kind, "message": f"{kind} seen\nAdvice."} for kind in ("set-aside", "noisy-host", "weaker-check")]
        changed = [{"name": "mix", "file": "hash.cpp", "line": 4, "runs": {"hash (avgt)": "hash"}}]
        self.open(comparison(*rows, warnings=warnings, changedFunctions=changed), unfold=False)
        shown = self.browser.evaluate("document.body.innerText")
        order = "2 slower", "weaker-check seen", "sum (avgt)", "words.cpp:9", "48% more bytes", "+10.0% slower", "hash.cpp:4"
        order += "above 5 ns", "Not checked", "set-aside seen", "SIGSEGV", "too few pairs", "no AVX512", "Charts, table"
        self.assertRegex(shown, "(?s)" + ".*".join(map(re.escape, order)))
        self.assertNotRegex(shown, "leans same|noisy-host seen|Against the base")
        self.browser.each("nav a", "node.textContent.includes('noisy-host') && node.click()")
        self.browser.wait_for_frame()
        self.assertEqual(self.in_view("noisy-host seen"), [True])
        self.assertEqual([len(self.in_view(text)) for text in ("weaker-check seen", "set-aside seen", "SIGSEGV")], [1] * 3)
        self.assertEqual(len(self.browser.each(".changes .row")), len(rows))

    def test_a_flame_graph_is_red_where_the_text_blames(self):
        self.open(comparison(explained()))
        boxes = self.browser.each(".flames svg", "[node.firstChild.textContent, node.children[1].style.fill]")
        self.assertEqual({text.split(": ")[0] for text, fill in boxes if "--bad" in fill}, {"words::parse_number"})
        self.assertNotIn("--good", str(boxes))

    def test_on_a_phone_an_explanation_is_whole_and_a_tap_shows_a_name(self):
        self.open(comparison(explained()), PHONE)
        self.browser.each("#notes .note", "node.scrollIntoView()")
        self.assertTrue(self.in_view("words.cpp:9")[-1])
        for target, tip in (
            (".flames svg:nth-of-type(3)", "strtoul: 0 ns → 280 ns"),
            (".changes .track .dot", "sum\n3.1× slower [3.0×, 3.3×]"),
        ):
            self.browser.tap(target)
            self.assertEqual(self.browser.each("#tip", "node.checkVisibility() && node.textContent"), [tip])
        self.browser.tap("h1")
        self.assertEqual(self.browser.each("#tip", "node.checkVisibility()"), [False])

    def test_on_a_phone_the_error_stands_beside_the_score(self):
        for content, error in ([entry("a")], "±"), (comparison(change("a", "slower", 0.1)), "[+9.50%"):
            self.open(content, PHONE)
            self.browser.each("#table", "node.scrollIntoView()")
            self.browser.wait_for_frame()
            (score,), (beside,) = self.boxes("td.main"), self.boxes("td.main + td")
            self.assertIn(error, self.browser.each("td.main + td")[0])
            self.assertEqual(score["top"], beside["top"])
            self.assertTrue(0 < beside["left"] - score["right"] < 20)

    def test_changes_lie_around_zero(self):
        self.open(comparison(change("a", "faster", -0.05), change("b", "slower", 0.1)))
        zero = self.numbers(".changes .zero", "x1")[0]
        slower, faster = self.numbers(".changes .dot", "cx")
        self.assertGreater(slower, zero)
        self.assertAlmostEqual((slower - zero) / (faster - zero), -2)
        self.assertEqual(len(self.browser.each(".changes .whisker")), 2)
        self.assertEqual(len(self.browser.each(".pairs circle")), 12)
        self.open(comparison(change("a", "slower", 6.4)))
        self.assertEqual(self.browser.each(".value"), ["7.4× slower [7.4×, 7.4×]"])

    def test_sorting_goes_by_value_and_keeps_secondary_rows_in_place(self):
        def timed(name, score, unit="ns/op", **secondary):
            rate = metric([[1e12 / score]], "B/s")
            return entry(name, [[score]], unit, secondaryMetrics={"bytes": rate, **secondary})

        self.open([timed("a", 2, "us/op", n=metric([[1]], "#")), failed("b", "crashed"), timed("c", 9e6), timed("d", 80)])
        for heading, names in ("Score", "d a a:n c b"), ("Score", "c a a:n d b"), ("Throughput", "c d a a:n b"):
            self.sort_by(heading)
            self.assertEqual(self.browser.each("td:first-child"), names.split())

    def test_charts_and_notes_follow_the_sort(self):
        def noted(name, score):
            profiles = [{"profiler": "stack", "report": "text"}]
            return entry(name, [[score]], extras={**warning(seen=f"by {score}"), "profiles": profiles})

        self.open([noted("A.x", 30), noted("A.y", 20), noted("B.z", 10)])
        self.sort_by("Score")
        self.assertEqual(self.browser.each(LABELS), ["z", "y", "x"])
        for selector in ".trace figcaption", SHOWN_ITEMS, ".note[data-subject] summary":
            names = [re.search(r"\w\.\w", text)[0] for text in self.browser.each(selector)]
            self.assertEqual(names, ["B.z", "A.y", "A.x"], selector)

    def test_notes_follow_the_filter(self):
        self.open([entry("xa"), warned("xb", "not-steady", "drifts\nWarm up for longer."), failed("xc", "crashed")])
        self.assertEqual(self.browser.each("tbody", "node.title"), ["", "not-steady: drifts", ""])
        for words, names, links in ("not-steady", ["xb"], ["Warning: not-steady"]), ("xc", ["xc"], ["Failed"]):
            self.filter_by(words)
            self.assertEqual(self.browser.each(SHOWN_NAMES), names)
            self.assertEqual([text[:2] for text in self.browser.each(SHOWN_ITEMS)], names)
            self.assertEqual(self.browser.each("nav a:not([hidden])"), ["Table", *links])

        removed = [row_of("gone", 0)]
        self.open(comparison(change("xa", "same", 0), removed=removed, **warning("same-files", "one file")))
        for words, items in ("xa", ["one file"]), ("gone", ["gone (avgt)", "one file"]):
            self.filter_by(words)
            self.assertEqual(self.browser.each(SHOWN_ITEMS), items)

    def test_a_long_list_opens_and_the_filter_reaches_its_end(self):
        self.open([warned(f"b{i:02}", "not-steady", f"by {i}\nAdvice.") for i in range(14)])
        visible = "node.checkVisibility()"
        self.assertEqual(self.browser.each(".more-items"), ["and 6 more"])
        self.assertEqual(sum(self.browser.each("li", visible)), 8)
        self.filter_by("b13")
        self.assertEqual(self.browser.each("li", f"[node.textContent, {visible}]"), [["b13 (avgt): by 13", True]])
        self.filter_by("b")
        self.browser.each(".more-items", "node.click()")
        self.assertEqual(sum(self.browser.each("li", visible)), 14)

    def test_a_name_finds_only_its_rows(self):
        rows = [entry("hash"), entry("read"), entry("sum", params={"by": "hash"}, extras=warning(seen="unlike hash"))]
        for content, names in (rows, ["hash", "read"]), (history(number=[0, 0], other=[0, 0]), ["number"]):
            self.open(content)
            for name in names:
                self.filter_by(name)
                self.assertEqual(set(self.browser.each(SHOWN_NAMES)), {name})

    def test_p99_finds_that_percentile(self):
        run = [entry("a", secondaryMetrics={"p0.99": metric([[5]])}), entry("b")]
        compared = comparison(*(change("a", "same", 0, metric=label) for label in ("p0.50", "p0.99")))
        for content, name in (run, "a"), (compared, "a:p0.99"):
            self.open(content)
            self.filter_by("p99")
            self.assertEqual(self.browser.each(SHOWN_NAMES), [name])

    def test_typing_does_not_scroll(self):
        self.open([entry(f"Suite{i}.work") for i in range(24)])
        self.browser.each("input", "node.focus()")
        self.browser.evaluate("scrollTo(0, 400)")
        self.browser.press("suite")
        self.browser.wait_for_frame()
        ((typed, position),) = self.browser.each("input", "[node.value, scrollY]")
        self.assertEqual(typed, "suite")
        # Firefox 140 ends a pixel off.
        self.assertAlmostEqual(position, 400, delta=1)

    def test_a_value_matches_whole(self):
        def sized(name, **params):
            return entry(name, params=params, extras=warning("flat-size", "from size=10 to size=1000"))

        rows = [sized("a", size="10"), sized("b", size="1000"), sized("c", maxsize="10"), sized("d", size="10.5")]
        self.open([*rows, entry("BM_x/size:10"), entry("BM_x/size:100"), entry("BM_y/8"), entry("BM_y/8192")])
        for words, names in (
            ("size=10", ["BM_x/size:10", "a"]),
            ("size=100,1000", ["BM_x/size:100", "b"]),
            ("y/8", ["BM_y/8"]),
            ("arg0=8192 BM_", ["BM_y/8192"]),
            ("size=(", []),
        ):
            self.filter_by(words)
            self.assertCountEqual(self.browser.each(SHOWN_NAMES), names)

    def test_after_back_and_a_reload_the_controls_and_the_rows_agree(self):
        self.open([entry("xa", [[2]]), entry("xb", [[1]]), entry("y")])
        self.filter_by("x")
        self.sort_by("Score")
        (self.folder / "other.html").write_text("<p>Elsewhere")
        self.browser.visit(self.folder / "other.html")
        for come_back in self.browser.back, self.browser.reload:
            come_back()
            self.assertEqual(self.browser.each("input", "node.value"), ["x"])
            self.assertEqual(self.browser.each("option:checked"), ["Score ▲"])
            self.assertEqual(self.browser.each(SHOWN_NAMES), ["xb", "xa"])

    def test_a_history_follows_the_filter_and_the_sort(self):
        self.open(history(xa=[0, 0.01, 0.02], xb=[0, 0.3, 0.3], y=[0, 0, 0.2]))
        titles = ".history figcaption span"
        self.assertEqual(self.browser.each(titles), ["xb", "y", "xa"])
        self.assertEqual((len(self.browser.each(".history circle")), len(self.browser.each("circle.slower"))), (9, 2))
        self.assertRegex(self.browser.each(".step")[0], r"\+30\.0%.* at c0ffee01 Change number 1")
        self.filter_by("x")
        self.sort_by("Benchmark")
        self.assertEqual(self.browser.each(titles), ["xa", "xb"])
        self.assertEqual(self.browser.each(SHOWN_NAMES), ["xa"] * 3 + ["xb"] * 3)
        self.assertEqual({text[:2] for text in self.browser.each(SHOWN_ITEMS)}, {"xb"})

    def test_a_history_gives_no_total_that_it_did_not_measure(self):
        content = history(a=[0, 0])
        content["history"]["series"][0]["values"][1]["verdict"] = "unaffected"
        self.open(content)
        self.assertEqual(self.browser.each(".history small"), ["unaffected"])

    def test_stored_runs_of_different_times_are_told_apart(self):
        times = "2026-01-01T10:00:00Z", "2026-02-01T10:00:00Z"
        self.open([entry(f"BM_a/{n}", extras={"time": time, "version": "1.0.0"}) for n in (1, 2) for time in times])
        self.assertEqual(len(set(self.browser.each(LABELS))), 4)
        self.assertEqual(len(self.browser.each(".scaling polyline")), 2)
        self.assertEqual(len(self.browser.each(".history circle")), 4)
        self.assertIn("not paired", self.browser.each("#history .hint")[0])

    def test_culprits_come_first_and_follow_the_filter(self):
        self.open(bisection())
        self.assertLess(self.boxes(".note.bad")[0]["bottom"], self.boxes("#changes")[0]["top"])
        for words in "xb", "c0ffee02":
            self.filter_by(words)
            (culprit,) = self.browser.each(SHOWN_ITEMS)
            self.assertIn("Change number 2: xb", culprit)
            self.assertEqual(self.browser.each(SHOWN_NAMES), ["xb"])

    def test_on_a_phone_text_has_its_size_and_a_name_is_beside_its_figure(self):
        name = "BM_Lookup<absl::flat_hash_map<std::string, int>>/size:"
        run = [entry(f"{name}{8**i}", [[10**i] * 3] * 3, extras=warning()) for i in range(8)]
        compared = comparison(*(change(f"{name}{i}", "slower", 0.1 * i, **warning()) for i in range(1, 4)))
        for content in [*run, sampled("a", [[10, 10**7]])], compared, history(a=[i / 8 for i in range(20)]), bisection():
            self.open(content, PHONE)
            self.assertEqual(self.browser.evaluate("innerWidth"), PHONE)
            self.assertLessEqual(self.browser.evaluate("document.documentElement.scrollWidth"), PHONE)
            self.assertGreaterEqual(min(box["height"] for box in self.boxes(f".plot text, {LABELS}")), 11)
            ticks = "[...node.querySelectorAll('text')].map(text => text.getBoundingClientRect().toJSON())"
            for texts in self.browser.each(".plot svg", ticks):
                for i, one in enumerate(texts):
                    self.assertTrue(0 <= one["left"] and one["right"] <= PHONE, one)
                    for other in texts[:i]:
                        is_beside = one["left"] >= other["right"] or one["right"] <= other["left"]
                        self.assertTrue(is_beside or abs(one["top"] - other["top"]) >= 12, (one, other))
            self.browser.each("#table", "node.scrollIntoView()")
            self.browser.wait_for_frame()
            label, figure = self.boxes("td:first-child")[1], self.boxes("td.main")[1]
            self.assertEqual(label["top"], figure["top"])
            self.assertTrue(0 <= label["left"] < label["right"] <= figure["left"] < figure["right"] <= PHONE)

    def test_charts_are_drawn_again_for_a_new_width(self):
        self.open([entry("a")], 900)
        self.browser.resize(PHONE)
        self.browser.wait_for_frame()
        self.assertEqual(self.numbers(".trace svg", "width"), self.browser.each(".trace .plot", "node.clientWidth"))
        self.assertLess(self.numbers(".trace svg", "width")[0], PHONE)

    def test_odd_numbers_draw_without_errors(self):
        values = 0, -5, 5e-324, 1.7e308, "+INF", "NaN"
        odd = [entry("a", primaryMetric={**metric([]), "rawData": [[x] * 3]}, params={"n": str(x)}) for x in values]
        unbounded = change("a", "unresolved", 0, changeConfidence=["-INF", "+INF"])
        unknown = change("b", "failed", 0, change="NaN", changeConfidence=["NaN", "NaN"], pairs=[{}])
        extreme = [comparison(change("a", "slower", 1e300), change("b", "faster", least)) for least in (-1, -0.999999)]
        nothing = [skipped("a", "why"), sampled("b", [])]
        for content in [], odd, nothing, comparison(), comparison(unbounded, unknown), *extreme, history(a=[0]):
            self.open(content)
            self.assertNotRegex("".join(self.browser.each("svg", "node.outerHTML")), r'="[^"]*(NaN|Infinity)')


@unittest.skipUnless(CHROMIUM, "needs Chromium")
class InChromium(Checks, ReportCase):
    @classmethod
    def setUpClass(cls):
        cls.browser = Browser()
        cls.addClassCleanup(cls.browser.close)

    def assert_clean(self):
        self.assertEqual(self.browser.console(), [])
        self.assertEqual(self.browser.requests(), [(self.folder / "out.html").as_uri()])

    def test_the_checks_notice_errors_and_requests(self):
        page = self.folder / "broken.html"
        page.write_text("<img src=absent.png><script>absent()</script>")
        self.browser.open(page)
        self.assertIn("absent is not defined", str(self.browser.console()))
        self.assertEqual(len(self.browser.requests()), 2)

    def test_two_thousand_rows_draw_only_a_few_at_first(self):
        names = [f"S{i // 20}.b{i:04}" for i in range(2000)]
        run = [entry(name, [[i + 1, i + 2]] * 3) for i, name in enumerate(names)]
        compared = comparison(*(change(name, "slower", 0.1 + i / 100) for i, name in enumerate(names)))
        for content, heading in (run, "Score"), (compared, "Change"):
            self.open(content)
            self.sort_by(heading)
            self.assertEqual(self.browser.each(SHOWN_NAMES), names)
            cards = len(self.browser.each("figure"))
            self.assertLessEqual(cards, 24)
            self.assertLessEqual(len(self.browser.each(".row")), 240)
            self.browser.each(".more", "node.click()")
            self.assertGreaterEqual(len(self.browser.each("figure")), cards + 12)
            self.filter_by("avgt B1999")
            self.assertEqual(self.browser.each(SHOWN_NAMES), names[-1:])
            self.assertEqual(self.browser.each("output"), ["1 of 2000 rows"])
            self.assertEqual(len(self.browser.each("figure")), 2)
            self.assert_clean()


@unittest.skipUnless(FIREFOX, "needs Firefox")
class InFirefox(Checks, ReportCase):
    @classmethod
    def setUpClass(cls):
        cls.browser = Firefox()
        cls.addClassCleanup(cls.browser.close)


class WithoutScripts(ReportCase):
    def test_the_table_and_whole_lists_are_in_the_page(self):
        page = self.render("html", [warned(f"b{i:02}", "not-steady", f"by {i}\nAdvice.") for i in range(14)])
        markup = page.split("<script")[0]
        self.assertEqual((markup.count("<tbody>"), markup.count("</li>")), (14, 14))

    def test_so_are_the_regressions(self):
        markup = self.render("html", comparison(explained())).split("<details id=rest>")[0]
        self.assertRegex(markup, r"(?s)3\.1× slower \[3\.0×, 3\.3×\].*words\.cpp:9")
