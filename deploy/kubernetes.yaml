# sigtrack on a cluster. Set the image, the SIG and the URL below, and see docs/publishing.md.
#
#   kubectl apply -f kubernetes.yaml
#   kubectl -n sigtrack create secret generic sigtrack --from-literal=GITHUB_TOKEN=...
apiVersion: v1
kind: Namespace
metadata:
  name: sigtrack
  labels:
    pod-security.kubernetes.io/enforce: restricted
    pod-security.kubernetes.io/warn: restricted
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: sigtrack, namespace: sigtrack}
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests: {storage: 10Gi}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: sigtrack, namespace: sigtrack}
spec:
  replicas: 1
  strategy: {type: Recreate} # SQLite has one writer, and the volume one node
  selector:
    matchLabels: {app: sigtrack}
  template:
    metadata:
      labels: {app: sigtrack}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false # or the Service would set SIGTRACK_PORT and its kin
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: sigtrack
          image: registry.example.org/sigtrack:latest # build it from the Dockerfile
          env:
            - {name: SIGTRACK_SIGS, value: node}
            - {name: SIGTRACK_URL, value: "https://sigtrack.example.org"}
            - {name: SIGTRACK_LOG_FORMAT, value: json}
          envFrom:
            - secretRef: {name: sigtrack}
          ports:
            - {name: http, containerPort: 8000}
          # A probe comes by the pod's address, which is no host that sigtrack answers to.
          startupProbe:
            httpGet: &health
              path: /healthz
              port: http
              httpHeaders: [{name: Host, value: localhost}]
            periodSeconds: 5
            failureThreshold: 120 # an upgrade migrates first
          readinessProbe: {httpGet: *health, timeoutSeconds: 10}
          livenessProbe: {httpGet: *health, timeoutSeconds: 10, periodSeconds: 30}
          resources:
            requests: {cpu: 250m, memory: 512Mi}
            limits: {memory: 2Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: data, mountPath: /data}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: data, persistentVolumeClaim: {claimName: sigtrack}}
        - {name: tmp, emptyDir: {}}
---
# Put an Ingress or a Gateway with TLS in front of this.
apiVersion: v1
kind: Service
metadata: {name: sigtrack, namespace: sigtrack}
spec:
  selector: {app: sigtrack}
  ports:
    - {name: http, port: 80, targetPort: http}
