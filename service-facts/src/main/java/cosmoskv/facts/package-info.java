/**
 * The behaviours of Cosmos DB that the store relies on, each checked with the plain SDK. The test
 * suite and the command line both run {@link cosmoskv.facts.ServiceFact#all} in a {@link
 * cosmoskv.facts.Sandbox}.
 */
@NullMarked
package cosmoskv.facts;

import org.jspecify.annotations.NullMarked;
