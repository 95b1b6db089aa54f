import { anyPlatforms } from '../platforms/traits.js';

/** A JVM or Cython frame's file has no path, so its package tells a runtime's, an engine's or a packaged tool's code. */
export const PACKAGED_CLASS = new RegExp(
  String.raw`^(?:javax?|jdk|sun|scala|kotlin|groovy\w*|akka|cats|${anyPlatforms('javaPackage')}|uvloop|htsjdk|picard|py4j|com\.(?:sun|google|typesafe|fasterxml|intel|amazonaws)|org\.(?:apache|codehaus|broadinstitute|springframework|usadellab)|io\.(?:netty|grpc)|net\.sf|uk\.ac\.babraham)\.`,
);
