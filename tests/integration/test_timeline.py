"""The run's time line in the HTML report."""
import json

from selenium.webdriver import Keys

from browser import InBrowser
from support import PROGRAM, ROOT

KERNELS = """__global__ void advance(float *a) { a[(blockIdx.x * 256 + threadIdx.x) * 32] += 1; }
__global__ void finish(float *a) { a[blockIdx.x * 256 + threadIdx.x] = 0; }
static float host[1 << 25];
"""
STEPS = KERNELS + """__global__ void unused(float *a) { a[threadIdx.x] = 1; }
int main() {
  float *a;
  cudaMalloc(&a, sizeof host);
  cudaMemset(a, 0, sizeof host);
  for (int i = 0; i < 1000; ++i) {
    cudaMemcpy(a, host, 10000000, cudaMemcpyHostToDevice);
    advance<<<4096, 256>>>(a);
    cudaDeviceSynchronize();
  }
  finish<<<4096, 256>>>(a);
  cudaMemcpy(host, a, 100000000, cudaMemcpyDeviceToHost);
}
"""
NAMES = ["allocation: a", "fill: a", "pageable copy to the device: host", "advance", "wait", "finish", "pageable copy to the host: host"]
UPLOAD, ADVANCE, WAIT, DOWNLOAD = 2, 3, 4, 6


def program(body, before=""):
    return KERNELS + before + "\nint main(int argc, char **argv) {\n  float *a;\n  cudaMalloc(&a, sizeof host);\n" + body + "}\n"


class Timeline(InBrowser):
    def show(self, source, *options):
        self.write("a.cu", source)
        self.open("a.cu", *options)

    def save(self, name, source):
        self.write(f"{name}.cu", source)
        self.execute(PROGRAM, "report", "--cuda-path=none", "-o", f"{name}.json", f"{name}.cu")
        return self.folder / f"{name}.json"

    def tracks(self):
        return [[block.get_attribute("title").split(", ")[0] for block in track.find_elements("css selector", ".block")]
                for track in self.all(".track")]

    def runs(self):
        return self.texts(".track td:nth-child(3)")

    def test_steps_are_in_order_with_their_counts_and_times(self):
        self.show(STEPS)
        self.assertEqual(self.tracks(), [NAMES])
        self.assertEqual(self.runs(), ["1", "1", "1,000", "1,000", "1,000", "1", "1"])
        boxes = [self.box(block) for block in self.all(".block")]
        # Pageable memory goes at 10 GB/s: a second for 1,000 copies of 10 MB, and 10 ms for one of 100 MB.
        self.assertAlmostEqual(boxes[UPLOAD]["width"] / boxes[DOWNLOAD]["width"], 100, delta=2)
        for earlier, later in (UPLOAD, ADVANCE), (ADVANCE, WAIT):
            self.assertAlmostEqual(boxes[earlier]["right"], boxes[later]["left"], delta=0.1)
        [loop] = map(self.box, self.all(".group"))
        self.assertAlmostEqual(loop["left"], boxes[UPLOAD]["left"], delta=0.1)
        self.assertAlmostEqual(loop["right"], boxes[WAIT]["right"], delta=0.1)
        self.assertEqual(self.texts(".absent td"), ["unused", "a.cu:4, not launched", "not launched"])

    def test_the_keyboard_goes_from_a_step_to_its_finding_and_back(self):
        self.show(STEPS)
        [stop] = self.all(".block[tabindex='0']")
        stop.send_keys(Keys.HOME)
        self.press(*[Keys.ARROW_RIGHT] * ADVANCE)
        self.browser.refresh()
        self.assertEqual(self.focused(), self.all(".block")[ADVANCE])
        self.assertRegex(self.texts(".detail")[0], "^advance.*a.cu:11.*Step 4 of 7.*1,000 runs")
        self.assert_in_window(self.all(".detail")[0])
        self.press(Keys.TAB, Keys.TAB, Keys.ENTER)
        self.assertEqual(self.texts("#launch h2"), ["advance"])
        self.assertIn("32 sectors", self.texts(".caption")[0])
        self.browser.back()
        self.settle()
        self.assertIn("uncoalesced", self.focused().text)

    def test_a_finding_of_the_run_leads_to_its_step(self):
        self.show(STEPS)
        next(change for change in self.all("a.change") if "pageable" in change.text).click()
        self.settle()
        self.assertEqual(self.focused(), self.all(".block")[UPLOAD])
        self.assertIn("[pageable-copy]", self.texts(".detail")[0])

    def test_equal_launches_from_two_callers_keep_their_places(self):
        self.show(program("clear(a);\nadvance<<<4096, 256>>>(a);\nfor (int i = 0; i < 50; ++i) clear(a);\n",
                          before="void clear(float *a) { finish<<<131072, 256>>>(a); }"))
        self.assertEqual(self.tracks(), [["allocation: a", "finish", "advance", "finish"]])
        self.assertEqual(self.runs(), ["1", "1", "1", "50"])
        self.assertEqual(self.all(".group"), [])
        once, fifty = (self.box(block)["width"] for block in self.all(".block")[1::2])
        self.assertAlmostEqual(fifty / once, 50, delta=0.5)

    def test_a_loop_that_runs_once_interleaves_nothing(self):
        self.show(program("""int size = 32;
if (argc > 1) size = atoi(argv[1]);
for (int i = 0; i < size - 16; i += 16) { advance<<<size - i, 256>>>(a); finish<<<size - i, 256>>>(a); }
""", before="#include <cstdlib>"))
        self.assertEqual(self.runs(), ["1", "1", "1"])
        self.assertEqual(self.all(".group"), [])

    def test_the_gaps_of_a_short_kernel_follow_it(self):
        self.show(program("for (int i = 0; i < 500; ++i) finish<<<1, 32>>>(a);\nadvance<<<4096, 256>>>(a);\n"))
        self.assertEqual(self.tracks(), [["allocation: a", "finish", "gap after a short kernel: finish", "advance"]])

    def test_what_has_no_price_or_no_count_is_marked(self):
        self.show(program("""cublasSomething(a);
do {
  advance<<<4096, 256>>>(a);
  cudaMemcpy(host, a, 4, cudaMemcpyDeviceToHost);
} while (host[0] > 1);
""", before='extern "C" void cublasSomething(float *);'))
        self.assertEqual(self.tracks(), [["allocation: a", "call: cublasSomething", "advance", "pageable copy to the host: host"]])
        self.assertEqual(self.runs(), ["1", "1", "1?", "1?"])
        self.assertEqual(self.texts(".track .steps .mark"), ["not priced", "open count", "open count"])
        self.assertEqual(self.texts(".block.unpriced"), ["?"])
        self.assertEqual(len(self.all(".block.open")), 3)

    def test_functions_that_nothing_calls_have_a_line_each(self):
        self.show(KERNELS + "void one(float *a) { finish<<<4096, 256>>>(a); advance<<<4096, 256>>>(a); }\n"
                            "void other(float *a) { finish<<<1, 256>>>(a); }\n")
        self.assertEqual(self.texts(".track h4"), ["One call of one", "One call of other"])
        self.assertEqual(self.tracks(), [["finish", "advance"], ["finish"]])

    def test_a_saved_report_gives_the_same_line(self):
        self.show(STEPS)
        fresh = self.all(".timeline")[0].get_property("innerHTML")
        self.open(self.save("a", STEPS))
        self.assertEqual(self.all(".timeline")[0].get_property("innerHTML"), fresh)

    def test_reports_that_were_made_apart_are_not_mixed(self):
        self.open(self.save("a", STEPS), self.save("b", program("finish<<<4096, 256>>>(a);\n")))
        self.assertEqual(self.texts(".track h4"), ["a.cu", "b.cu"])
        self.assertEqual(self.tracks(), [NAMES, ["allocation: a", "finish"]])

    def test_an_earlier_report_claims_no_order(self):
        path = self.save("a", STEPS)
        path.write_text(json.dumps(json.loads(path.read_text(), object_hook=lambda fields: {
            key: value for key, value in fields.items() if key not in ("span", "spans")})))
        self.open(path)
        self.assertEqual(self.tracks(), [])
        self.assertRegex(self.texts(".unordered summary")[0], "^In no known order: 7 steps")
        self.assertEqual(self.texts(".unordered .step > :first-child")[0], NAMES[UPLOAD])

    def test_a_recording_has_a_line_of_its_own(self):
        self.open(ROOT / "test-inputs/examples/gather.cu", "--workload", ROOT / "test-inputs/workloads/version-1.workload")
        recorded = self.tracks()[self.texts(".track h4").index("The recorded launches")]
        self.assertEqual([name for name in recorded if not name.startswith("gap")], ["gather"])

    def test_each_gpu_has_its_own(self):
        self.show(STEPS, "--gpu=a100,h100")
        self.assertEqual(self.tracks(), [NAMES, NAMES])
        self.all(".block")[len(NAMES) + UPLOAD].click()
        self.browser.refresh()
        self.assertEqual(self.focused(), self.all(".block")[len(NAMES) + UPLOAD])
