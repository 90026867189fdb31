/** The conformance suite, the verifying adapter and fault injection. */
module cosmoskv.testkit {
  requires transitive cosmoskv;
  requires cosmoskv.limits;
  requires transitive org.junit.jupiter.api;
  requires com.github.f4b6a3.ulid;
  requires com.google.common;
  requires org.assertj.core;

  exports cosmoskv.testkit;
}
