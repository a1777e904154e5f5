#include "aws/connection.h"

#include <aws/core/Aws.h>
#include <aws/core/auth/AWSCredentialsProviderChain.h>
#include <aws/core/client/DefaultRetryStrategy.h>
#include <aws/core/http/HttpClientFactory.h>
#include <aws/core/http/curl/CurlHttpClient.h>
#include <aws/core/http/standard/StandardHttpRequest.h>

#include <mutex>

namespace lochan::aws {
namespace {

namespace http = Aws::Http;

/// Gives the system's certificates to every connection, also to those that fetch credentials.
class CertifiedHttp final : public http::HttpClientFactory {
public:
    explicit CertifiedHttp(std::string certificates_file) : certificates_file_(std::move(certificates_file)) {}

    std::shared_ptr<http::HttpClient> CreateHttpClient(const Aws::Client::ClientConfiguration& given) const override {
        Aws::Client::ClientConfiguration config = given;
        config.caFile = config.proxyCaFile = certificates_file_;
        return std::make_shared<http::CurlHttpClient>(config);
    }

    std::shared_ptr<http::HttpRequest> CreateHttpRequest(const Aws::String& uri, http::HttpMethod method,
                                                         const Aws::IOStreamFactory& streams) const override {
        return CreateHttpRequest(http::URI(uri), method, streams);
    }

    std::shared_ptr<http::HttpRequest> CreateHttpRequest(const http::URI& uri, http::HttpMethod method,
                                                         const Aws::IOStreamFactory& streams) const override {
        auto request = std::make_shared<http::Standard::StandardHttpRequest>(uri, method);
        request->SetResponseStreamFactory(streams);
        return request;
    }

    void InitStaticState() override { http::CurlHttpClient::InitGlobalState(); }

private:
    std::string certificates_file_;
};

void start_library(const std::string& certificates_file) {
    Aws::SDKOptions options;
    options.httpOptions.httpClientFactory_create_fn = [&] {
        return std::make_shared<CertifiedHttp>(certificates_file);
    };
    options.httpOptions.preservePathSeparators = true;
    Aws::InitAPI(options);
}

std::shared_ptr<Aws::Auth::AWSCredentialsProvider> credentials_for(const Config& config) {
    if (config.anonymous) return std::make_shared<Aws::Auth::AnonymousAWSCredentialsProvider>();
    const auto& [access_key, secret_key, session_token] = config.credentials;
    if (access_key.empty()) return std::make_shared<Aws::Auth::DefaultAWSCredentialsProviderChain>();
    return std::make_shared<Aws::Auth::SimpleAWSCredentialsProvider>(access_key, secret_key, session_token);
}

}  // namespace

std::shared_ptr<Aws::S3::S3Client> connect(const Config& config) {
    static std::once_flag started;
    std::call_once(started, start_library, config.certificates_file);

    // Asking the instance for a region would stall every other machine, and a bucket names its own.
    Aws::S3::S3ClientConfiguration sdk(Aws::Client::ClientConfigurationInitValues{.shouldDisableIMDS = true});
    if (!config.region.empty()) sdk.region = config.region;
    if (!config.endpoint.empty()) sdk.endpointOverride = config.endpoint;
    sdk.useVirtualAddressing = !config.path_style;
    sdk.retryStrategy = std::make_shared<Aws::Client::DefaultRetryStrategy>(0);
    sdk.followRedirects = Aws::Client::FollowRedirectsPolicy::NEVER;
    sdk.connectTimeoutMs = config.connect_timeout_ms;
    sdk.requestTimeoutMs = config.silence_timeout_ms;
    sdk.maxConnections = config.max_connections;
    sdk.disableExpectHeader = true;
    // Uploads carry Content-MD5, which every store checks; many reject the newer checksums.
    sdk.checksumConfig.requestChecksumCalculation = Aws::Client::RequestChecksumCalculation::WHEN_REQUIRED;
    sdk.checksumConfig.responseChecksumValidation = Aws::Client::ResponseChecksumValidation::WHEN_REQUIRED;
    sdk.allowSystemProxy = true;
    sdk.proxyHost = config.proxy.host;
    sdk.proxyPort = config.proxy.port;
    sdk.proxyScheme = config.proxy.uses_tls ? http::Scheme::HTTPS : http::Scheme::HTTP;
    sdk.proxyUserName = config.proxy.user;
    sdk.proxyPassword = config.proxy.password;
    return std::make_shared<Aws::S3::S3Client>(credentials_for(config), nullptr, sdk);
}

}  // namespace lochan::aws
