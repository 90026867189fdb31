/** Counters, gauges and distinct counts, batched. */
module cosmoskv.insights {
  requires transitive cosmoskv;
  requires com.dynatrace.hash4j;
  requires com.github.luben.zstd_jni;
  requires com.google.common;
  requires org.slf4j;

  exports cosmoskv.insights;

  provides cosmoskv.schema.DefinitionKind with
      cosmoskv.insights.TotalKind;
}
