/** The in-memory store and the reference adapter. */
module cosmoskv.memory {
  requires transitive cosmoskv;
  requires cosmoskv.limits;

  exports cosmoskv.memory;
}
