/** The store on Azure Cosmos DB. */
module cosmoskv.cosmos {
  requires transitive cosmoskv;
  requires cosmoskv.limits;
  requires transitive com.azure.cosmos;
  requires com.google.common;
  requires java.net.http;

  exports cosmoskv.cosmos;
}
