import { Fn } from "aws-cdk-lib";
import { AccessLogFormat } from "aws-cdk-lib/aws-apigateway";
import {
  type CfnStage,
  DomainName,
  HttpApi,
  HttpMethod,
  HttpStage,
  LogGroupLogDestination,
} from "aws-cdk-lib/aws-apigatewayv2";
import { HttpLambdaIntegration } from "aws-cdk-lib/aws-apigatewayv2-integrations";
import { Certificate } from "aws-cdk-lib/aws-certificatemanager";
import type { IFunction } from "aws-cdk-lib/aws-lambda";
import { Construct } from "constructs";
import { ROUTES } from "../topology.ts";
import { acknowledge } from "./acknowledge.ts";
import { newLogGroup } from "./log-group.ts";
import type { HookrailProps } from "./props.ts";

/** Together they stay below 2,500 a second, the account's quota in the smallest regions. */
const RATE_LIMITS = { ingest: 2000, api: 300, other: 50 };

/** The route's pattern and never its path, which holds the ingest token. */
const ACCESS_LOG = {
  request_id: "$context.requestId",
  time: "$context.requestTimeEpoch",
  ip: "$context.identity.sourceIp",
  method: "$context.httpMethod",
  route: "$context.routeKey",
  status: "$context.status",
  duration_ms: "$context.responseLatency",
  error: "$context.error.responseType",
  integration_error: "$context.integrationErrorMessage",
};

/** The HTTP API. Its address is known before its routes, because the functions behind them are told that address. */
export class Gateway extends Construct {
  readonly api: HttpApi;
  /** Base of ingest URLs. */
  readonly url: string;
  /** API Gateway's own host name, whatever the custom domain. */
  readonly host: string;
  readonly domain?: DomainName;
  readonly #stage: HttpStage;
  readonly #config: HookrailProps;

  constructor(scope: Construct, id: string, config: HookrailProps) {
    super(scope, id);
    const { ingestDomain, ingestCertificateArn } = config;
    this.#config = config;
    this.api = new HttpApi(this, "Api", { apiName: this.node.path, createDefaultStage: false });
    if (ingestDomain && ingestCertificateArn) {
      const certificate = Certificate.fromCertificateArn(this, "Certificate", ingestCertificateArn);
      this.domain = new DomainName(this, "Domain", { domainName: ingestDomain, certificate });
    }
    // This is the `$default` stage. A named one would appear in each request's path.
    this.#stage = new HttpStage(this, "Stage", {
      httpApi: this.api,
      autoDeploy: true,
      domainMapping: this.domain && { domainName: this.domain },
      accessLogSettings: {
        destination: new LogGroupLogDestination(newLogGroup(this, "AccessLogs", config)),
        format: AccessLogFormat.custom(JSON.stringify(ACCESS_LOG)),
      },
    });
    this.url = ingestDomain ? `https://${ingestDomain}` : this.api.apiEndpoint;
    this.host = Fn.select(2, Fn.split("/", this.api.apiEndpoint));
    acknowledge(this.api, { APIG4: "The functions check the ingest token and signature, the API key or the session." });
  }

  route(targets: Record<"ingest" | "api", IFunction>): void {
    const { ingestRateLimit = RATE_LIMITS.ingest, apiRateLimit = RATE_LIMITS.api } = this.#config;
    const rates: Record<string, number> = { "/ingest/{proxy+}": ingestRateLimit, "/api/{proxy+}": apiRateLimit };
    const throttles: Record<string, object> = {};
    for (const { path, target } of ROUTES) {
      const integration = new HttpLambdaIntegration(target, targets[target]);
      // API Gateway refuses settings for a route that does not exist yet.
      this.#stage.node.addDependency(...this.api.addRoutes({ path, methods: [HttpMethod.ANY], integration }));
      const rate = rates[path] ?? RATE_LIMITS.other;
      throttles[`ANY ${path}`] = { ThrottlingRateLimit: rate, ThrottlingBurstLimit: Math.ceil(rate / 2) };
    }
    (this.#stage.node.defaultChild as CfnStage).routeSettings = throttles;
  }
}
