<?xml version="1.0" encoding="UTF-8"?>
<testsuites>
  <testsuite name="" tests="2" assertions="2" errors="0" warnings="0" failures="1" skipped="0" time="0.001316">
    <testsuite name="all" tests="2" assertions="2" errors="0" warnings="0" failures="1" skipped="0" time="0.001316">
      <testsuite name="SumsTest" file="/project/tests/SumsTest.php" tests="2" assertions="2" errors="0" warnings="0" failures="1" skipped="0" time="0.001316">
        <testcase name="testOne" class="SumsTest" classname="SumsTest" file="/project/tests/SumsTest.php" line="3" assertions="1" time="0.000933"/>
        <testcase name="testTwo" class="SumsTest" classname="SumsTest" file="/project/tests/SumsTest.php" line="4" assertions="1" time="0.000383">
          <failure type="PHPUnit\Framework\ExpectationFailedException">SumsTest::testTwo
Failed asserting that 1 is identical to 2.

/project/tests/SumsTest.php:4</failure>
        </testcase>
      </testsuite>
    </testsuite>
  </testsuite>
</testsuites>
