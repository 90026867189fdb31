package cosmoskv.facts;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** Checks one behaviour of Cosmos DB that the store relies on, and says why it is believed. */
@Target(ElementType.METHOD)
@Retention(RetentionPolicy.RUNTIME)
@interface Fact {
  Basis basis();

  /** The page or the test; for an undocumented fact, what it is inferred from. */
  String evidence();

  enum Basis {
    /** A Microsoft Learn page or an SDK's reference says so. */
    DOCUMENTED,
    /** A test of the Java SDK asserts it against the service. */
    SDK_TEST,
    /** Inferred. Only a run on a live account settles it. */
    UNDOCUMENTED
  }
}
