<?xml version="1.0" encoding="UTF-8"?>
<testsuite xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:noNamespaceSchemaLocation="https://maven.apache.org/surefire/maven-surefire-plugin/xsd/surefire-test-report.xsd" name="SumsTest" time="0.1" tests="2" errors="0" skipped="0" failures="1">
  <properties/>
  <testcase name="one" classname="SumsTest" time="0.001"/>
  <testcase name="two" classname="SumsTest" time="0.014">
    <failure message="expected:&lt;2&gt; but was:&lt;1&gt;" type="java.lang.AssertionError"><![CDATA[java.lang.AssertionError: expected:<2> but was:<1>
	at SumsTest.two(SumsTest.java:1)
]]></failure>
  </testcase>
</testsuite>