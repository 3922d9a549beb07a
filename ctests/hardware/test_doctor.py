"""`halyard doctor`, on a sound driver and on faulty ones that layer.c imitates."""

import unittest

from harness import CommandTest


class Doctor(CommandTest):
    def test_a_sound_driver_passes_on_every_back_end(self) -> None:
        report = self.halyard("doctor")
        self.assertIn("3 passed, 0 failed", report)
        for check in ("fills", "copies", "barriers between dispatches", "subgroups", "8-bit integers", "a model"):
            self.assertEqual(report.count(f"ok       {check}\n"), 3, report)

    def test_wrong_values_are_reported_with_the_right_ones(self) -> None:
        self.environment["IMITATE"] = "wrong_fills"
        self.assertIn("WRONG    fills: 4 bytes at 0: element 0 is 254, and should be 1", self.halyard("doctor", status=1))

    def test_a_crash_in_the_driver_does_not_end_the_report(self) -> None:
        self.environment |= {"IMITATE": "crashing_fills", "HALYARD_BACKEND": "vulkan"}
        self.assertRegex(self.halyard("doctor", status=1), r"(?s)CRASHED.*0 passed, 1 failed")

    def test_a_back_end_that_cannot_run_the_device_says_why(self) -> None:
        self.environment["IMITATE"] = "compute_only"
        self.assertRegex(self.halyard("doctor"), r"(?s)only computes.*1 passed, 0 failed and 2 cannot be opened")

    def test_with_no_driver_it_says_what_to_install(self) -> None:
        self.environment |= {"VK_DRIVER_FILES": "none.json", "VK_ICD_FILENAMES": "none.json"}
        self.refused("mesa-vulkan-drivers", "doctor")


if __name__ == "__main__":
    unittest.main()
